package grant

import (
	"io/fs"
	"path"

	"sandline/policy/internal/config"
)

// pluginParts are where a plugin keeps what it runs or grants.
var pluginParts = []string{
	".claude-plugin", "hooks", "skills", "commands", "agents", "bin", "monitors", "settings.json", ".mcp.json",
	".lsp.json",
}

// protectPlugins protects each loaded plugin, and the whole of a marketplace on the disk. Claude Code
// gives up on one that holds the working directory. sandline then protects the plugin's parts, unless
// it is loaded by --plugin-dir, as someone who is writing it does.
func (f *Files) protectPlugins() {
	for _, p := range f.access.settings.Plugins() {
		for _, dir := range []string{p.Marketplace, p.Root} {
			switch {
			case dir == "":
			case !config.Within(f.dir, f.disk().Resolve(dir)):
				f.putDefaults([]string{dir}, ProtectedPath, f.protected)
			case !f.access.enforced() || p.Scope == config.Flag:
			case dir == p.Root:
				f.protectNames(dir, pluginParts...)
			default:
				f.protectNames(dir, ".claude-plugin")
			}
		}
	}
}

// IsPluginData reports whether a path lies in the folder that Claude Code gives a plugin for its data.
// Plugins keep code there too, so only a grant by name opens one.
func IsPluginData(s *config.Settings, file string) bool {
	return config.Within(path.Dir(s.Disk.Resolve(file)), s.Disk.Resolve(path.Join(s.ConfigDir, "plugins/data")))
}

// protectLinkedExtensions protects what a linked skill, command, subagent or hook script leads to.
// Claude Code's own sandbox protects only the link.
func (f *Files) protectLinkedExtensions() {
	s := f.access.settings
	for _, home := range []string{path.Join(s.Dir, ".claude"), s.ConfigDir} {
		for _, dir := range under(home, "skills", "commands", "agents", "hooks") {
			entries, _ := f.disk().ReadDir(dir)
			for _, entry := range entries {
				p := path.Join(dir, entry.Name())
				if entry.IsDir() && path.Base(dir) == "skills" {
					p = path.Join(p, "SKILL.md")
				} else if entry.Type()&fs.ModeSymlink == 0 {
					continue
				}
				if real := f.disk().Resolve(p); f.writable.covers(real) && !f.protected.covers(real) && !config.Within(f.dir, real) {
					f.putDefaults([]string{p}, ProtectedPath, f.protected)
				}
			}
		}
	}
}
