package grant

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/gitconfig"
)

// A project's read denials name paths in one checkout. sandline's sandbox keeps them on a start in
// another, from which the same files are only a "../" away.

// hideInOuterCheckouts keeps what the main checkout, or a project around this one, hides of its own files.
func (f *Files) hideInOuterCheckouts() {
	a := f.access
	if !a.enforced() {
		return
	}
	for _, file := range a.settings.OuterSettings() {
		top := path.Dir(path.Dir(file.Path))
		for _, p := range a.deniedIn([]*config.File{file}, "Read", "filesystem.denyRead", "filesystem.deny", "credentials.files") {
			for _, e := range a.entries(p) {
				if e.Except = a.exceptionsTo(e); config.Within(e.Path, top) {
					f.hideElsewhere(e)
				}
			}
		}
	}
}

// hideTwins hides in the repository's other checkouts what its settings hide in this one.
func (f *Files) hideTwins() {
	a, root := f.access, f.access.settings.Repository.Root
	if !a.enforced() || len(a.settings.Checkouts()) < 2 {
		return
	}
	for _, e := range slices.Clone(f.hidden.entries) {
		if !e.inRepository() || !config.Within(e.Path, root) {
			continue
		}
		for _, twin := range a.twins(e) {
			for _, p := range f.matchesAtTop(twin) {
				if !e.excepts(path.Base(p)) && f.Read(p).Allowed() {
					f.hideElsewhere(Entry{Path: p, Origin: e.Origin})
				}
			}
		}
	}
}

// matchesAtTop takes "**" for no folder at all. A search of every worktree would slow each command.
func (f *Files) matchesAtTop(e Entry) []string {
	return f.expand(e.Path, slices.DeleteFunc(strings.Split(e.Glob, "/"), func(element string) bool { return element == "**" || element == "" }))
}

// hideElsewhere adds a denial, unless it is there already or would close the folder that the user chose to start in.
func (f *Files) hideElsewhere(e Entry) {
	same := func(known Entry) bool { return known.Path == e.Path && known.Glob == e.Glob }
	if !e.Covers(f.access.settings.Dir) && !slices.ContainsFunc(f.hidden.entries, same) {
		f.put(e, f.hidden)
	}
}

// isSubmodule reports whether the checkout is one. A .git file can name any folder, so that must point back.
func isSubmodule(s *config.Settings) bool {
	repo := s.Repository
	if config.Within(repo.GitDir, repo.Root) || !strings.Contains(repo.GitDir, "/modules/") {
		return false
	}
	text, _ := s.Disk.ReadFile(path.Join(repo.GitDir, "config"))
	return slices.ContainsFunc(gitconfig.Parse(text), func(setting gitconfig.Setting) bool {
		return setting.Key == "core.worktree" && s.Disk.Resolve(config.Abs(repo.GitDir, setting.Value)) == s.Disk.Resolve(repo.Root)
	})
}
