package grant

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/release"
	"sandline/policy/message"
)

// credentialStores lists what Claude Code's "standard" preset hides. Our own sandbox hides more.
func credentialStores(s *config.Settings) []string {
	return slices.Concat(
		under(s.Home, ".ssh", ".aws", ".config/gcloud", ".azure", ".okta", ".vault-token", ".terraformrc",
			".terraform.d/credentials.tfrc.json", ".gnupg", ".claude/.credentials.json"),
		under(s.ConfigDir, ".credentials.json", ".device-keys.json", "ide"))
}

func under(dir string, names ...string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = path.Join(dir, name)
	}
	return paths
}

func (f *Files) putDefaults(paths []string, reason Default, sets ...*pathSet) {
	for _, p := range paths {
		f.put(Entry{Path: p, Origin: Origin{Default: reason}}, sets...)
	}
}

func (f *Files) denyReads() {
	a, s := f.access, f.access.settings
	plain := slices.Concat(a.listed(a.effective.Sandbox.Filesystem.DenyRead.Items), a.rulePaths("deny", "Read"))
	shut := slices.DeleteFunc(a.shutPaths(), func(p spelling) bool { return p.value.Get("access").Text() == "write" })
	sealed := a.listed(a.credentials(a.effective.Sandbox.Credentials.Files))
	f.locked = a.adminRequired() || slices.ContainsFunc(slices.Concat(plain, shut, sealed), func(p spelling) bool {
		return p.value.File.Scope == config.Managed && s.Has(release.RepositoryCannotLoosen)
	})
	f.hide(sealed, f.sealed)
	f.hide(shut, f.shut)
	f.hide(plain)
	if f.blockOutside.Set() {
		for _, dir := range []string{s.Home, "/Users", "/home", "/root", "/Volumes", "/mnt", "/media", "/run/media", "/srv"} {
			f.put(Entry{Path: dir, Origin: Origin{Value: f.blockOutside}}, f.hidden)
		}
		f.reopenUnlessDenied(NeededByTools, f.blockOutside, slices.Concat(
			under(s.Home, ".gitconfig", ".config/git/config", ".config/git/ignore", ".config/git/attributes"),
			under(s.ConfigDir, "skills", "plugins", "rules", "agents", "commands")))
	}
	f.putDefaults(under(s.ConfigDir, "file-history", "daemon", "seed-admin", "bridge-spawn"), ClaudeState, f.hidden, f.shielded)
	if a.effective.Sandbox.Credentials.Preset.Text() != "none" && s.Has(release.HidesCredentials) && (a.enforced() || !a.linux() || !a.settings.Scrubbed()) {
		f.reopenUnlessDenied(PublicSSHFile, config.Value{}, f.publicSSHFiles())
		f.putDefaults(credentialStores(s), CredentialStore, f.hidden, f.shielded)
	}
	f.hideStores()
}

func (f *Files) hide(paths []spelling, also ...*pathSet) {
	for _, p := range paths {
		sets := append([]*pathSet{f.hidden}, also...)
		if f.locked && !p.value.File.Scope.InRepository() {
			sets = append(sets, f.shielded)
		}
		for _, e := range f.access.entries(p) {
			e.Except = f.access.exceptionsTo(e)
			f.put(e, sets...)
		}
	}
}

// shutPaths are the entries of filesystem.deny, and those of filesystem.ask, which nobody has approved yet.
func (a *Access) shutPaths() []spelling {
	return a.listed(slices.Concat(a.effective.Sandbox.Filesystem.Deny.Items, a.effective.Sandbox.Filesystem.Ask.Items))
}

// credentials lists the files or variables that commands do not get to see.
func (a *Access) credentials(list config.List) []config.Value {
	return slices.DeleteFunc(a.written(list.Key), func(v config.Value) bool {
		if v.Get("mode").Text() != "mask" {
			return false
		}
		if a.enforced() {
			return a.honoursMask(v) && v.Get("name") != nil // a masked file is hidden behind its copy
		}
		// Claude Code ignores a repository's masks, and by default exposes what "extract" misses.
		return !a.enforced() && (v.File.Scope.InRepository() || v.Get("extract") != nil && a.linux())
	})
}

// reopenUnlessDenied opens built-in exceptions to one denial, unless another one covers them.
func (f *Files) reopenUnlessDenied(reason Default, except config.Value, paths []string) {
	for _, p := range paths {
		if denial := f.hidden.narrowest(p); !denial.found() || denial.Value == except {
			f.put(Entry{Path: p, Origin: Origin{Default: reason}}, f.reopened)
		}
	}
}

func (f *Files) publicSSHFiles() []string {
	const maxKeys = 100
	dir := path.Join(f.access.settings.Home, ".ssh")
	entries, _ := f.disk().ReadDir(dir)
	var names []string
	keys := 0
	for _, entry := range entries {
		switch name := entry.Name(); {
		case !entry.Type().IsRegular():
		case name == "known_hosts" || name == "allowed_signers":
			names = append(names, name)
		case strings.HasSuffix(name, ".pub") && keys < maxKeys:
			names, keys = append(names, name), keys+1
		}
	}
	return under(dir, names...)
}

func (f *Files) reopenReads() {
	a := f.access
	f.hideSettingsWithSecrets()
	var links []Entry
	for _, p := range a.listed(a.effective.Sandbox.Filesystem.AllowRead.Items) {
		for _, e := range a.entries(p) {
			real := f.disk().Resolve(e.Path)
			if f.isSpared(e, real) || !f.mayGrant(e, real) {
				continue
			}
			if f.skipsLink(p, e) {
				links = append(links, e)
				continue
			}
			if a.enforced() && !a.linux() && e.Glob != "" && (f.sealed.reachesInto(real) || e.inRepository() && f.shielded.reachesInto(real)) {
				a.note(e.Value, message.New("grant.glob-left-out"))
				continue
			}
			f.reopened.add(e, real)
		}
	}
	// A link in a hidden folder comes back if what it leads to is readable anyway, as ~/.gitconfig
	// must where it leads to a folder of dotfiles.
	for _, e := range links {
		if folder := path.Dir(e.Path); !f.Read(folder).Allowed() && f.Read(e.Path).Allowed() {
			f.reopened.add(e, f.disk().Resolve(e.Path))
		}
	}
}

// skipsLink reports whether an entry is a symbolic link that does not open its target. Claude Code
// does follow one that is written as a folder; we do not, since a command may have made the link.
func (f *Files) skipsLink(p spelling, e Entry) bool {
	a := f.access
	isLink := f.disk().Resolve(e.Path) != path.Join(f.disk().Resolve(path.Dir(e.Path)), path.Base(e.Path))
	asFolder := strings.HasSuffix(p.text, "/") || strings.HasSuffix(p.text, "/.") || strings.HasSuffix(p.text, "/**")
	return isLink && e.Glob == "" && e.Path != a.settings.Dir && a.linux() && (a.enforced() || !asFolder)
}

// mayGrant reports whether a read or write grant from a settings file counts.
func (f *Files) mayGrant(e Entry, real string) bool {
	if f.sealed.covers(real) {
		return false
	}
	if !e.inRepository() {
		return true
	}
	return f.repositoryMayGrant(Entry{Path: real, Glob: e.Glob}) &&
		(!f.blockOutside.Set() || !f.access.settings.Shared(e.Value.File)) && f.access.mayWiden(e.Value)
}

func (f *Files) repositoryMayGrant(e Entry) bool {
	return !f.shielded.covers(e.Path) && (!f.locked || e.Glob == "")
}
