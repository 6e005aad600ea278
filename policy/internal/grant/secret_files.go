package grant

import (
	"path"
	"slices"

	"sandline/policy/credential"
	"sandline/policy/internal/config"
	"sandline/policy/internal/ownfile"
)

func machineOf(s *config.Settings) credential.Machine {
	return credential.Machine{Home: s.Home, OS: s.OS, Env: s.Env}
}

// Stores lists the well-known places of secrets, whether or not they exist.
func Stores(s *config.Settings) []credential.Store {
	return config.Derive(s.Session(), func(s *config.Settings) []credential.Store { return machineOf(s).Stores() })
}

// Inventory says which of those places hold secrets on this machine, and which variables do.
func Inventory(s *config.Settings) *credential.Inventory {
	return config.Derive(s.Session(), func(s *config.Settings) *credential.Inventory { return survey(s, func(string) bool { return false }) })
}

func survey(s *config.Settings, writable func(real string) bool) *credential.Inventory {
	return machineOf(s).Survey(Stores(s), surveyed{s, writable})
}

type surveyed struct {
	settings *config.Settings
	writable func(real string) bool
}

func (d surveyed) ReadFile(p string) (string, error) { return d.settings.Disk.ReadFile(p) }

func (d surveyed) Foreign(p string) bool {
	s := d.settings
	real, root := s.Disk.Resolve(p), s.Repository.Root
	return d.writable(real) || d.writable(s.Disk.Resolve(path.Dir(p))) || root != "" && root != s.Home && config.Within(real, s.Disk.Resolve(root))
}

// CredentialFiles lists the usual places of credentials, whether or not anything hides them. A tool's
// settings are among them if they hold a secret, and npm's always, since "npm login" puts one there.
func CredentialFiles(s *config.Settings) []string {
	files := append(credentialStores(s), path.Join(s.Home, ".npmrc"))
	for _, store := range Inventory(s).Private {
		if store.Kind != credential.Startup && store.Kind != credential.History && store.Kind != credential.Browser && !slices.Contains(files, store.Path) {
			files = append(files, store.Path)
		}
	}
	return files
}

func (a *Access) hidesStores() bool {
	return a.enforced() && a.effective.Sandbox.Credentials.Preset.Text() != "none"
}

// hideStores comes before the grants, so that none of a repository's can open a store.
func (f *Files) hideStores() {
	a, s := f.access, f.access.settings
	if key := a.tlsSetting("caKeyPath"); a.enforced() && key.Set() {
		f.hide(a.listed([]config.Value{key}), f.sealed)
	}
	if !a.hidesStores() {
		return
	}
	for _, store := range Stores(s) {
		// A project that lies in the home folder itself owns the .env file there.
		if !store.Mixed() && store.Path != path.Join(s.Dir, ".env") {
			f.put(Entry{Path: store.Path, Origin: Origin{Default: PrivateStore}}, f.hidden, f.shielded)
		}
	}
	f.putDefaults(otherTaskFolders(s), ClaudeState, f.hidden, f.shielded)
	if !a.inSession() {
		f.putDefaults([]string{s.StatePath(), path.Join(s.ConfigDir, "history.jsonl"), path.Join(s.ConfigDir, "backups")}, ClaudeState, f.hidden, f.shielded)
	}
}

// hideSettingsWithSecrets comes after the write grants, since a file that commands can write has no
// say in where a secret goes.
func (f *Files) hideSettingsWithSecrets() {
	if !f.access.hidesStores() {
		return
	}
	for _, store := range f.inventory().Private {
		if store.Kind == credential.ToolSettings {
			f.put(Entry{Path: store.Path, Origin: Origin{Default: PrivateStore}}, f.hidden, f.shielded)
		}
	}
}

// newLogins lists the settings of tools that have got a secret since the boundary was worked out, as
// by "npm login" in another terminal, and those that still could.
func (f *Files) newLogins() (hidden []Entry, watched []string) {
	if !f.access.hidesStores() {
		return nil, nil
	}
	s := f.access.settings
	open := slices.DeleteFunc(slices.Clone(Stores(s)), func(store credential.Store) bool {
		return store.Kind != credential.ToolSettings || f.mayChange(f.disk().Resolve(store.Path)) ||
			slices.ContainsFunc(f.inventory().Private, func(known credential.Private) bool { return known.Path == store.Path })
	})
	for _, store := range open {
		watched = append(watched, store.Path)
	}
	for _, store := range machineOf(s).Survey(open, surveyed{s, f.mayChange}).Private {
		hidden = append(hidden, Entry{Path: f.disk().Resolve(store.Path), Origin: Origin{Default: PrivateStore}})
	}
	return hidden, watched
}

func (f *Files) inventory() *credential.Inventory {
	f.surveyed.Do(func() { f.secrets = survey(f.access.settings, f.mayChange) })
	return f.secrets
}

func (f *Files) mayChange(real string) bool { return f.Unlimited.Set() || f.writable.covers(real) }

// isClaudes reports whether a path is Claude Code's own, which no command has a use for.
func (f *Files) isClaudes(real string) bool {
	s := f.access.settings
	return config.Within(real, f.disk().Resolve(s.ConfigDir)) || config.Within(real, f.disk().Resolve(path.Join(s.Home, ".claude")))
}

// A Copy is what a command finds in place of a file that holds secrets.
type Copy struct {
	credential.Store
	credential.Template
}

// Copies lists the files that are shown with placeholders. None lies where commands can write, since
// the copy would be committed in the file's place.
func (a *Access) Copies() []Copy {
	f := a.Files()
	if !a.enforced() || f.Unlimited.Set() {
		return nil
	}
	copies := a.maskedFiles()
	for _, store := range f.inventory().Private {
		if store.Copy != nil && a.hidesStores() && f.showsCopy(store.Store) {
			copies = append(copies, Copy{store.Store, *store.Copy})
		}
	}
	return append(copies, a.settingsCopies()...)
}

func (f *Files) showsCopy(store credential.Store) bool {
	real := f.disk().Resolve(store.Path)
	switch {
	case f.mayChange(real) || f.sealed.covers(real):
		return false
	case store.Kind == credential.Startup: // closing the home folder is not meant to break the shell or git
		return f.Read(store.Path).Allowed() || f.hidden.narrowest(real).at == f.hidden.key(f.disk().Resolve(f.access.settings.Home))
	}
	return !f.Read(store.Path).Allowed() // or else the user has opened the file itself
}

// GrantedSecrets lists the secrets in the files that grants open to one command, hook or server, and
// in the stores that the user has opened to all, and the logins in the project's own configuration.
func (a *Access) GrantedSecrets() (secrets []credential.Secret) {
	const maxSize, maxEntries = 64 << 10, 20
	f := a.Files()
	var files []string
	for _, g := range ownfile.Grants(a.settings) {
		for _, p := range a.listed(g.Read) {
			files = append(files, p.literal().Path)
		}
	}
	for _, e := range f.Reopened() {
		if e.Value.Set() && f.hidden.narrowest(e.Path).Default == PrivateStore {
			files = append(files, e.Path)
		}
	}
	for _, granted := range files {
		entries, _ := f.disk().ReadDir(granted)
		for _, entry := range entries[:min(len(entries), maxEntries)] {
			files = append(files, path.Join(granted, entry.Name()))
		}
	}
	for _, file := range files {
		if info, err := f.disk().Stat(file); err == nil && info.Size() <= maxSize && f.hidden.covers(f.disk().Resolve(file)) {
			text, _ := f.disk().ReadFile(file) // what we cannot read, no command can
			secrets = append(secrets, credential.InFile(f.short(file), text)...)
		}
	}
	// These are the project's own, and cannot be replaced by copies. `git remote -v` prints the first.
	for _, file := range []string{path.Join(a.settings.Repository.CommonDir, "config"), path.Join(a.settings.Dir, ".npmrc")} {
		if info, err := f.disk().Stat(file); path.IsAbs(file) && err == nil && info.Size() <= maxSize {
			text, _ := f.disk().ReadFile(file) // as above
			secrets = append(secrets, credential.InFile(f.short(file), text)...)
		}
	}
	return secrets
}
