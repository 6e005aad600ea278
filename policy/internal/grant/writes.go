package grant

import (
	"path"
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/message"
)

func (f *Files) grantWrites() {
	a, s := f.access, f.access.settings
	f.grantDefault(s.Dir, WorkingDirectory)
	for _, dir := range a.profile.AddDirs {
		f.grantDefault(dir, AddedDirectory)
	}
	if s.TempDir != "" {
		f.grantDefault(s.TempDir, TempFolder)
	}
	if repo := s.Repository; repo.Root == s.Dir && (repo.GitDir != repo.CommonDir || a.enforced() && isSubmodule(s)) {
		f.grantDefault(repo.CommonDir, SharedGitFolder)
	}
	for _, dir := range []string{"/tmp/claude", "/private/tmp/claude", path.Join(s.Home, ".npm/_logs")} {
		if f.disk().IsDir(dir) && !f.throughLink(dir) {
			f.grantDefault(dir, ToolFolder)
		}
	}
	for _, dir := range a.AdditionalDirectories() {
		f.grantWrite(dir)
	}
	lists := slices.Concat(s.Effective().Sandbox.Filesystem.AllowWrite.Items, s.Effective().Sandbox.Filesystem.Allow.Items)
	for _, p := range slices.Concat(a.listed(lists), a.rulePaths("allow", "Edit")) {
		for _, e := range a.writeEntries(p) {
			f.grantWrite(e)
		}
	}
}

// AdditionalDirectories lists the further working directories that settings name.
func (a *Access) AdditionalDirectories() []Entry {
	var dirs []Entry
	for _, v := range a.settings.Effective().Permissions.AdditionalDirs.Items {
		if v.Text() != "" {
			dirs = append(dirs, a.spell(v, v.Text(), a.settings.Dir).literal())
		}
	}
	return dirs
}

func (f *Files) grantDefault(dir string, reason Default) {
	real := f.disk().Resolve(dir)
	f.writable.add(Entry{Path: real, Origin: Origin{Default: reason}}, real)
}

func (f *Files) grantWrite(e Entry) {
	a := f.access
	real := f.disk().Resolve(e.Path)
	switch {
	case e.inRepository() && a.adminRequired() || f.shut.covers(real):
	case !a.profile.Trusted && f.writable.covers(real) && !f.hidden.covers(real):
		// It adds nothing, so there is no need to say that it was left out.
	case !f.mayGrant(e, real):
	case a.linux() && real != e.Path && f.throughLink(e.Path):
		a.note(e.Value, message.New("grant.link-left-out"))
	case a.enforced() && a.linux() && !f.disk().Exists(real):
		f.missing.add(e, real)
	default:
		f.writable.add(e, real)
	}
}

// throughLink reports whether a link lies on the way to the path, other than to the project or home.
func (f *Files) throughLink(p string) bool {
	direct := p
	for _, base := range []string{f.access.settings.Home, f.access.settings.Dir} {
		if config.Within(p, base) {
			direct = path.Join(f.disk().Resolve(base), p[len(base):])
		}
	}
	return f.disk().Resolve(p) != direct
}

func (f *Files) denyWrites() {
	a := f.access
	for _, v := range a.settings.Effective().Sandbox.Filesystem.Ask.Items {
		a.note(v, message.New("grant.ask-denied"))
	}
	for _, p := range slices.Concat(a.listed(a.settings.Effective().Sandbox.Filesystem.DenyWrite.Items), a.shutPaths(), a.rulePaths("deny", "Edit")) {
		for _, e := range a.writeEntries(p) {
			f.put(e, f.writeDenied)
		}
	}
}
