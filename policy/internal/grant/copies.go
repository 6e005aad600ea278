package grant

import (
	"path"
	"strings"

	"sandline/policy/internal/config"
)

// copyForms are the names that editors and tools give to a copy of the file @: backups, swap files,
// and the temporary file of a save by rename. Templates such as "@.tmpl" are no copies.
var copyForms = []string{
	"@~", "@.~*~", "#@#", "@.sw[a-p]", ".@.sw[a-p]", ".@.un~", ".@.kate-swp", "@.tmp", "@.tmp[^l]*", ".@.tmp*",
	"@.[0-9][0-9][0-9]*", "@.bak", "@.orig", "@.save", "@.save.[0-9]*", "@___jb_*", "@.vsctmp",
}

// hideCopies hides the copies of each hidden file, whether or not they exist yet. Claude Code's own
// files are left out, since it saves them by such names.
func (f *Files) hideCopies() {
	s := f.access.settings
	for _, e := range f.hidden.entries {
		if config.Within(e.Path, s.ConfigDir) || e.Pattern() == s.StatePath() || !f.mayHaveCopies(e) {
			continue
		}
		sets := []*pathSet{f.hidden}
		for _, set := range []*pathSet{f.sealed, f.shielded, f.neverRead} {
			if set.has(e) {
				sets = append(sets, set)
			}
		}
		base, glob := e.Path, e.Glob
		if glob == "" {
			base, glob = path.Dir(e.Path), strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(path.Base(e.Path))
		}
		dir, name := path.Split(glob)
		for _, form := range copyForms {
			if covered := form[0] == '@' && strings.HasSuffix(name, "*") || form[0] == '.' && name[0] == '*'; !covered || e.Glob == "" {
				f.put(Entry{Path: base, Glob: dir + strings.Replace(form, "@", name, 1), Copy: true, Origin: e.Origin}, sets...)
			}
		}
	}
}

// mayHaveCopies leaves out folders, and the many places of secrets that a machine does not have.
func (f *Files) mayHaveCopies(e Entry) bool {
	if e.Glob != "" {
		return !strings.HasSuffix(e.Glob, "**") && path.Base(e.Glob) != "*"
	}
	info, err := f.disk().Stat(e.Path)
	return err != nil && e.Value.Set() && !strings.Contains(e.Value.Text(), path.Base(e.Path)+"/") || err == nil && info.Mode().IsRegular()
}

func (s *pathSet) has(e Entry) bool {
	for _, known := range s.entries {
		if known.Path == e.Path && known.Glob == e.Glob {
			return true
		}
	}
	return false
}
