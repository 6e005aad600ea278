package config

import (
	"path"
	"slices"
	"strings"
)

// WithOwnPlugins gives the settings of someone who has installed the plugin that the start folder
// is, or those that it offers as a marketplace. It is nil if there are none. No session that starts
// here loads them, but whoever checks the folder wants them checked.
func (s *Settings) WithOwnPlugins() *Settings {
	type view struct{ *Settings }
	return Derive(s.Session(), func(s *Settings) view {
		if s.installsOwnPlugins || s.LooseFile != "" || !s.IsPlugin(s.Dir) && !s.Disk.Exists(path.Join(s.Dir, marketplaceName)) {
			return view{}
		}
		installed := s.fork()
		installed.installsOwnPlugins = true
		return view{installed}
	}).Settings
}

// IsPlugin reports whether a folder has a plugin's manifest.
func (s *Settings) IsPlugin(dir string) bool { return s.Disk.Exists(path.Join(dir, manifestName)) }

func (f *finder) addOwnPlugins() {
	isLoaded := func(root, name string) bool {
		return slices.ContainsFunc(f.plugins, func(p *Plugin) bool { return p.Root == root && (name == "" || strings.HasPrefix(p.ID, name+"@")) })
	}
	for _, listing := range f.open(path.Join(f.Dir, marketplaceName), PluginDataFile, Project).Value("plugins").List() {
		name, root := listing.Get("name").Text(), listedFolder(f.Dir, listing)
		if root != "" && Within(root, f.Dir) && f.Disk.IsDir(root) && !isLoaded(root, name) {
			f.addPlugin(&Plugin{ID: name + "@inline", Root: root, EnabledBy: listing, Scope: Project, manifests: []Value{listing}})
		}
	}
	if f.IsPlugin(f.Dir) && !isLoaded(f.Dir, "") {
		f.addFolderPlugin(f.Dir, "inline", Value{}, Project)
	}
}
