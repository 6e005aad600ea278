package check

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
)

const wildcards = "*?["

// splitHome cuts a path after this machine's home folder, or after what is a home folder on a teammate's.
func (p *pass) splitHome(file string) (home, rest string, found bool) {
	if p.Home != "/" && config.Within(file, p.Home) {
		return p.Home, strings.TrimPrefix(file[len(p.Home):], "/"), true
	}
	for _, parent := range []string{"/home/", "/Users/", "C:/Users/"} {
		if below, ok := strings.CutPrefix(file, parent); ok {
			user, rest, _ := strings.Cut(below, "/")
			return parent + user, rest, user != "Shared" && user != "linuxbrew"
		}
	}
	return "", "", false
}

// holdsHome reports whether a folder takes in the user's home. One inside a temporary folder is a
// throwaway, and no reason to object to that folder.
func (p *pass) holdsHome(dir string) bool {
	return config.Within(p.Home, dir) && !isTemporary(dir)
}

func isTemporary(dir string) bool {
	return path.Base(dir) == "tmp" || strings.HasSuffix(dir, "/var/folders")
}

// rulePath spells an absolute path as a Read or Edit rule in the given file must.
func (p *pass) rulePath(in *config.File, file string) string {
	return example.PlaceOf(p.Settings, in, file).Glob()
}

// sandboxPaths gives the entries of the four lists of paths under sandbox.filesystem.
func (p *pass) sandboxPaths() []config.Value {
	files := &p.sandbox.Filesystem
	return slices.Concat(files.DenyRead.Items, files.DenyWrite.Items, files.AllowRead.Items, files.AllowWrite.Items)
}

// isRelative reports whether a sandbox path hangs off its file's folder.
func isRelative(text string) bool {
	return text != "" && !config.IsAbs(text) && !strings.ContainsAny(text[:1], "~$%") && !strings.Contains(text, `:\`)
}
