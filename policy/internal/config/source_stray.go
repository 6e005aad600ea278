package config

import (
	"path"
	"slices"
)

// strayNames are the names that people guess for a file in Claude Code's folder.
var strayNames = [...]string{
	"hooks.json", "hooks/hooks.json", "hooks/settings.json", "hooks/config.json", "config.json", "permissions.json",
	"settings.jsonc", "settings.json5", "setting.json", "settings.local.jsonc", "mcp.json", ".mcp.json",
}

func findStrayFiles(f *finder) {
	if f.LooseFile != "" {
		return
	}
	look := func(file string, scope Scope) {
		if f.loads(scope) && f.loaded(file) == nil && f.Disk.Exists(file) && !slices.ContainsFunc(f.files, func(seen *File) bool { return seen.Path == file }) {
			f.files = append(f.files, f.read(file, StrayFile, scope))
		}
	}
	for _, name := range strayNames {
		look(path.Join(f.ConfigDir, name), User)
		look(path.Join(f.Dir, ".claude", name), Project)
	}
	look(path.Join(f.ConfigDir, "settings.local.json"), User)
	for _, p := range f.Plugins() {
		for _, name := range []string{"hooks.json", ".claude-plugin/hooks.json", ".claude-plugin/hooks/hooks.json"} {
			if file := path.Join(p.Root, name); !slices.Contains(p.paths("hooks", "hooks/hooks.json"), file) {
				look(file, p.fileScope)
			}
		}
	}
}
