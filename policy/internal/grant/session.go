package grant

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
)

// These tables say what each entry of the configuration folder is to a session.
var (
	// tokenNames are hidden whatever the settings say.
	tokenNames = []string{".credentials.json", ".device-keys.json"}
	// stateNames are kept by Claude Code's process. They hold other projects' work, or shape its commands.
	stateNames = []string{
		"projects", "history.jsonl", "file-history", "paste-cache", "todos", "backups", "session-env", "shell-snapshots",
		"rm-guard", "debug", "telemetry", "statsig", "cache", "child-logs", "usage-data", "uploads", ".cc-writes",
	}
	// toolNames are state that its file tools write too.
	toolNames = []string{"plans", "agent-memory", "tasks", "teams", "image-cache"}
	// closedNames lead to other sessions, editors and services, none of which is confined.
	closedNames = []string{"sessions", "ide", "daemon", "daemon.json", "jobs", "ssh", "seed-admin", "bridge-spawn", "dev-mods", PendingFolder}
	// authoredNames are written by people, and grant or run.
	authoredNames = []string{
		"CLAUDE.md", "rules", "skills", "agents", "commands", "hooks", "workflows", "routines", "output-styles",
		"keybindings.json",
	}
	// grantingNames also grant or run. The first would replace ~/.claude.json.
	grantingNames = []string{
		".config.json", "settings.json", "settings.local.json", "cowork_settings.json", "remote-settings.json",
		"policy-limits.json", "sandline.json", "plugins", "cowork_plugins", "launch.json", "scheduled_tasks.json",
		"loop.md", "local", "remote", "chrome", ".mcp.json",
	}
)

func privateNames() []string {
	return slices.Concat(stateNames, toolNames, closedNames, []string{".config.json"})
}

// IsNewEntry reports whether a path would be a new entry of the configuration folder, under a name that means nothing to Claude Code.
func IsNewEntry(s *config.Settings, file string) bool {
	known := slices.Concat(tokenNames, privateNames(), authoredNames, grantingNames, configNames)
	return s.Disk.Resolve(path.Dir(file)) == s.Disk.Resolve(s.ConfigDir) && !s.Disk.Exists(file) && !slices.Contains(known, path.Base(file))
}

// PendingFolder, in the configuration folder, holds the changes that wait for the user's consent.
const PendingFolder = "sandline-pending"

// SharedEntries names the entries of the configuration folder that a session reads in place.
func SharedEntries(s *config.Settings) []string {
	names, private := slices.Clone(authoredNames), privateNames()
	entries, _ := s.Disk.ReadDir(s.ConfigDir)
	for _, entry := range entries {
		name := entry.Name()
		if name[0] != '.' && !strings.HasSuffix(name, ".lock") && !slices.Contains(private, name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// IsHousekeeping reports whether a path in the configuration folder is one that Claude Code writes
// unasked, and does well without.
func IsHousekeeping(relative string) bool {
	startsWith := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(relative, name) })
	}
	return startsWith("plugins/store", "plugins/data", "plugins/.", "plugins/known_marketplaces.json.lock") || strings.Contains(relative, "/.in_use") ||
		!startsWith(authoredNames...) && !startsWith(tokenNames...) && !startsWith("settings", "plugins/", "projects", "sandline")
}

// hideConfiguration hides the whole folder from file tools and programs, since a mask over one file
// lapses for a moment each time the file is replaced. The private entries are named too, for settings that reopen the folder.
func (f *Files) hideConfiguration() {
	s := f.access.settings
	for _, name := range SharedEntries(s) {
		f.shareEntry(name)
	}
	f.putDefaults([]string{s.ConfigDir}, ClaudeState, f.hidden)
	f.putDefaults(append(under(s.ConfigDir, privateNames()...), s.StatePath()), ClaudeState, f.hidden, f.shielded)
	f.putDefaults(f.access.tokens(), CredentialStore, f.hidden, f.sealed)
}

// tokens lists every place in which Claude Code may keep its sign-in.
func (a *Access) tokens() []string {
	s := a.settings
	return slices.Concat(under(s.ConfigDir, tokenNames...), under(s.Home, ".claude/.credentials.json"), a.tokenFolders())
}

// tokenFolders are those apart from the configuration folder.
func (a *Access) tokenFolders() []string {
	s := a.settings
	folders := []string{path.Join(s.Home, ".config/anthropic")}
	for name, below := range map[string]string{"CLAUDE_SECURESTORAGE_CONFIG_DIR": "", "ANTHROPIC_CONFIG_DIR": "", "XDG_CONFIG_HOME": "anthropic"} {
		if dir, _ := s.Getenv(name); config.IsAbs(dir) && path.Join(dir, below) != s.ConfigDir {
			folders = append(folders, path.Join(dir, below))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(folders)))
}

// shareEntry reopens an entry unless a setting hides it. Claude Code itself must read its
// configuration, so for it a denial of the whole folder does not count.
func (f *Files) shareEntry(name string) {
	a := f.access
	entry := path.Join(a.settings.ConfigDir, name)
	real := f.disk().Resolve(entry)
	denial := f.readDenial(entry, real)
	if denial.found() && !f.opening(real, denial).found() {
		wholeFolder := config.Within(f.hidden.key(f.disk().Resolve(a.settings.ConfigDir)), denial.at)
		if a.profile.Subject != ClaudeItself || !wholeFolder {
			return
		}
	}
	f.putDefaults([]string{entry}, NeededByTools, f.reopened)
}

// openSession grants what the session needs. It runs last, because it must win over every denial.
func (f *Files) openSession() {
	p, s := f.access.profile, f.access.settings
	transcripts := under(path.Join(s.ConfigDir, "projects"), Transcripts(s)...)
	reads, writes := p.Reads, p.Writes
	if p.Subject == ClaudeItself {
		writes = slices.Concat(writes, transcripts, under(s.ConfigDir, toolNames...))
		for _, dir := range memoryElsewhere(s) {
			f.grantDefault(dir, AddedDirectory)
		}
	} else if !f.hidden.narrowest(path.Join(s.ConfigDir, "projects")).Value.Set() {
		reads = slices.Concat(reads, transcripts)
	}
	reads = slices.Concat(reads, f.readableCode())
	for _, file := range reads {
		// A link in a hidden folder must come back too, wherever it leads.
		if f.hidden.covers(f.disk().Resolve(file)) || f.hidden.covers(f.disk().Resolve(path.Dir(file))) {
			f.putDefaults([]string{file}, SessionState, f.reopened)
		}
	}
	for _, dir := range writes {
		f.liftWriteDenials(f.disk().Resolve(dir))
		f.grantDefault(dir, SessionState)
	}
	f.putDefaults(p.Programs, ProtectedPath, f.protected)
}

// liftWriteDenials takes away the denials that cover a folder of the session, since a denial beats
// any grant. What they covered stays closed: the configuration folder is hidden, and each writable
// folder below them gets a denial of its own.
func (f *Files) liftWriteDenials(own string) {
	configDir := f.disk().Resolve(f.access.settings.ConfigDir)
	for _, set := range []**pathSet{&f.writeDenied, &f.protected} {
		if !(*set).covers(own) {
			continue
		}
		old := *set
		*set = f.access.newSet()
		for _, e := range old.entries {
			real := f.disk().Resolve(e.Path)
			if e.Glob != "" || !config.Within(own, real) || f.writable.covers(real) && !f.hidden.covers(real) && !config.Within(real, configDir) {
				(*set).add(e, real)
				continue
			}
			for _, root := range f.writable.entries {
				if root.Default != SessionState && config.Within(f.disk().Resolve(root.Path), real) && root.Path != configDir {
					f.put(Entry{Path: root.Path, Glob: root.Glob, Origin: e.Origin}, *set)
				}
			}
		}
	}
}

// SessionFolders lists the folders of the configuration folder that a session's programs are given.
func SessionFolders(s *config.Settings) []string {
	folders := append(under(s.ConfigDir, "shell-snapshots", "rm-guard", "plans"), under(path.Join(s.ConfigDir, "projects"), Slug(s.Dir))...)
	// Claude Code makes this before each of a plugin's hooks. If it cannot, it skips the hook and carries on.
	for _, p := range s.Plugins() {
		folders = append(folders, p.DataDir)
	}
	return append(folders, memoryElsewhere(s)...)
}
