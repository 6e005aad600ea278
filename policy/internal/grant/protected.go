package grant

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"sandline/policy/internal/config"
)

// The names below are those that make something run, or change the rules, outside the sandbox.
var (
	// claudeNames are protected in the working directory, its ancestors and added directories.
	claudeNames = []string{
		".mcp.json", ".claude/settings.json", ".claude/settings.local.json", ".claude/skills", ".claude/agents",
		".claude/commands", ".claude/hooks", ".claude/workflows", ".claude/routines", ".claude/output-styles",
		".claude/launch.json", ".claude/scheduled_tasks.json", ".claude/loop.md",
	}
	// startupFiles are protected in the working directory and, if they exist, two levels below it.
	startupFiles = []string{
		".bashrc", ".bash_profile", ".zshrc", ".zprofile", ".profile", ".gitconfig", ".gitmodules", ".ripgreprc",
		".mcp.json",
	}
	// nestedNames are protected, if they exist, one level below the working directory.
	nestedNames = []string{".vscode", ".idea", ".claude/commands", ".claude/agents", ".git/hooks", ".git/config"}
	configNames = []string{
		"settings.json", "settings.local.json", "CLAUDE.md", "rules", "skills", "agents", "commands", "hooks",
		"workflows", "routines", "output-styles", "plugins", "cowork_plugins", "launch.json", "scheduled_tasks.json",
		"loop.md", "local", "jobs", "projects", "sessions", "session-env", "shell-snapshots", "backups", "cache", "state",
		"ssh", "remote", "ide", "debug", "logs", "todos", "daemon.json", "policy-limits.json", "remote-settings.json",
		".config.json", ".credentials.json",
	}
	homeNames = []string{".gitconfig", ".config/git", ".config/anthropic", ".claude.json"}
)

// projectNames are protected at the top of the working directory, and of each worktree in it.
func projectNames() []string {
	return slices.Concat(claudeNames, startupFiles, []string{".vscode", ".idea"})
}

func (f *Files) protectNames(dir string, names ...string) {
	f.putDefaults(under(dir, names...), ProtectedPath, f.protected)
}

// protectBare is protectNames for names that nothing may stand in for.
func (f *Files) protectBare(dir string, names ...string) {
	for _, p := range under(dir, names...) {
		f.put(Entry{Path: p, NoPlaceholder: true, Origin: Origin{Default: ProtectedPath}}, f.protected)
	}
}

func (f *Files) protect() {
	a, s := f.access, f.access.settings
	f.protectNames(s.Dir, projectNames()...)
	for dir := range config.Upward(path.Dir(s.Dir)) {
		if f.writable.covers(f.disk().Resolve(dir)) || f.disk().Exists(path.Join(dir, ".claude")) {
			f.protectNames(dir, claudeNames...)
		} else {
			f.protectNames(dir, ".mcp.json")
		}
	}
	for _, dir := range a.profile.AddDirs {
		f.protectNames(dir, claudeNames...)
	}
	for _, dir := range a.AdditionalDirectories() {
		f.protectNames(dir.Path, claudeNames...)
	}
	f.protectNames(s.ConfigDir, configNames...)
	f.protectNames(s.Home, homeNames...)
	f.putDefaults([]string{s.StatePath()}, ProtectedPath, f.protected)
	if s.ManagedDir != "" {
		f.protectNames(s.ManagedDir, "managed-settings.json", "managed-settings.d", "managed-mcp.json")
	}
	if a.enforced() {
		f.protectNames(s.Dir, ".sandline.json")
		f.putDefaults([]string{s.UserOwnFile(), path.Join(s.ConfigDir, PendingFolder)}, ProtectedPath, f.protected)
		for _, file := range s.Files {
			if !file.Embedded {
				f.putDefaults([]string{file.Path}, ProtectedPath, f.protected)
			}
		}
		f.protectLinkedExtensions()
		f.hideCopies()
	}
	f.protectPlugins()
	f.protectAtAnyDepth()
	f.protectGit()
	f.protectAgainstBareRepository()
}

// protectAtAnyDepth is for macOS, where Seatbelt matches patterns: there the nested names are
// protected everywhere below the working directory, whether or not they exist.
func (f *Files) protectAtAnyDepth() {
	if f.access.settings.OS != "macos" {
		return
	}
	newRepositories := f.access.loosening(f.access.effective.Sandbox.NewRepositories).Set()
	for _, name := range slices.Concat(startupFiles, nestedNames) {
		if !newRepositories || !strings.HasPrefix(name, ".git/") {
			f.put(Entry{Path: f.dir, Glob: "**/" + name, Origin: Origin{Default: ProtectedPath}}, f.protected)
		}
	}
}

// protection gives the built-in denial that covers a path, if one does.
func (f *Files) protection(real string) Default {
	if f.access.takesPluginData(real) && !f.writable.covers(real) {
		return "" // so that the refusal names the grant
	}
	if m := f.protected.narrowest(real); m.found() {
		return m.Default
	}
	if f.protectsNested(real) {
		return ProtectedPath
	}
	if real == f.dir || !config.Within(real, f.dir) {
		return ""
	}
	for p := range config.Upward(real) {
		if p == f.dir {
			break
		}
		if isNestedName(strings.TrimPrefix(p[len(f.dir):], "/")) && f.searchFinds(p) && !f.isNew(p) {
			return ProtectedPath
		}
	}
	return ""
}

// searchFinds reports whether the search for nested names finds the path. Claude Code's finds no empty folder.
func (f *Files) searchFinds(p string) bool {
	if entries, err := f.disk().ReadDir(p); err == nil && !f.access.enforced() {
		return len(entries) > 0
	}
	return f.disk().Exists(p)
}

// isNestedName reports whether a path relative to the working directory is protected if it exists.
func isNestedName(relative string) bool {
	top, rest, _ := strings.Cut(strings.ToLower(relative), "/")
	if top == ".git" || top == "node_modules" && strings.Contains(rest, "/") {
		return false
	}
	return slices.Contains(nestedNames, rest) || strings.Count(rest, "/") <= 1 && slices.Contains(startupFiles, path.Base(rest))
}

// findNested searches the first levels of the working directory for protected names. In a large
// tree that is most of a run's start, so the top folders are searched side by side.
func (f *Files) findNested() []Entry {
	const readers = 4
	own, folders := f.nestedIn("")
	found := make([][]Entry, len(folders))
	var searches errgroup.Group
	searches.SetLimit(readers)
	for i, top := range folders {
		searches.Go(func() error {
			var inner []string
			found[i], inner = f.nestedIn(top)
			for _, folder := range inner {
				deeper, _ := f.nestedIn(folder)
				found[i] = append(found[i], deeper...)
			}
			return nil
		})
	}
	_ = searches.Wait()
	return append(own, slices.Concat(found...)...)
}

// nestedIn gives the protected names in one folder, and its folders that may hold more.
func (f *Files) nestedIn(relative string) (found []Entry, folders []string) {
	dir := path.Join(f.dir, relative)
	entries, _ := f.disk().ReadDir(dir)
	for _, entry := range entries {
		if !entry.IsDir() && entry.Name()[0] != '.' && entry.Name() != "config" {
			continue
		}
		switch name := path.Join(relative, entry.Name()); {
		case isNestedName(name) && f.isNew(path.Join(f.dir, name)):
		case isNestedName(name):
			found = append(found, Entry{Path: path.Join(f.dir, name), Origin: Origin{Default: ProtectedPath}})
		case entry.Type() == fs.ModeSymlink:
			found = append(found, f.behindLink(path.Join(f.dir, name))...)
		case entry.IsDir() && name != ".git" && relative != "node_modules":
			folders = append(folders, name)
		}
	}
	return found, folders
}
