package config

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"sandline/policy/internal/jsontree"
	"sandline/policy/message"
)

// A Plugin is one that is turned on and on the disk. One that is not on the disk is Unread.
type Plugin struct {
	// ID is "name@marketplace". Name, from the manifest, is the prefix of what it holds.
	ID, Name string
	// Root is the folder that Claude Code loads it from, and DataDir the one that it may keep data in.
	Root, DataDir string
	// Marketplace is the folder of its marketplace, if that is loaded from where it lies.
	Marketplace string
	// EnabledBy is its entry in enabledPlugins, its flag or, if its place alone loads it, its manifest.
	EnabledBy Value
	// Scope is that of EnabledBy.
	Scope      Scope
	NeedsTrust bool

	// manifests are plugin.json and the marketplace's entry, either of which can declare parts.
	manifests []Value
	fileScope Scope
	mainAgent Value
}

// Plugins lists those that load.
func (s *Settings) Plugins() []*Plugin { return s.found(PluginFile).plugins }

func (p *Plugin) prefix() string {
	if p == nil {
		return ""
	}
	return p.Name + ":"
}

const (
	manifestName    = ".claude-plugin/plugin.json"
	marketplaceName = ".claude-plugin/marketplace.json"
)

func findPlugins(f *finder) {
	if f.LooseFile != "" && f.LooseKind == PluginFile {
		f.addFolderPlugin(path.Dir(path.Dir(f.LooseFile)), "inline", Value{}, f.LooseScope)
	}
	for _, dir := range f.Flags.PluginDirs {
		f.addFlagPlugins(dir)
	}
	if f.Flags.SafeMode.Set() {
		return
	}
	for _, entry := range f.Effective().EnabledPlugins {
		name, market, _ := strings.Cut(entry.Name(), "@")
		if entry.Value() != false && market != "skills-dir" && market != "inline" && market != "builtin" {
			f.addMarketPlugin(entry, name, market)
		}
	}
	for _, h := range f.homes("skills", Managed, User, Project) {
		for _, name := range f.list(h.dir) {
			if root := child(h.dir, name); f.exists(root + "/" + manifestName) {
				f.addFolderPlugin(root, "skills-dir", Value{}, h.scope)
			}
		}
	}
	if f.installsOwnPlugins {
		f.addOwnPlugins()
	}
}

func (f *finder) addFlagPlugins(dir Value) {
	root := Abs(f.Dir, dir.Str)
	if !f.Disk.IsDir(root) {
		f.miss(dir, message.New("source.bad-argument", message.Code("argument", dir.Str)))
		return
	}
	f.addFolderPlugin(root, "inline", dir, Flag)
	for _, name := range f.list(root) {
		if child := path.Join(root, name); !f.exists(path.Join(root, manifestName)) && f.exists(path.Join(child, manifestName)) {
			f.addFolderPlugin(child, "inline", dir, Flag)
		}
	}
}

func (f *finder) addFolderPlugin(root, market string, by Value, scope Scope) {
	manifest := f.open(path.Join(root, manifestName), PluginFile, f.scopeAt(root))
	id := cmp.Or(manifest.Value("name").Text(), path.Base(root)) + "@" + market
	if !slices.ContainsFunc(f.Effective().EnabledPlugins, func(v Value) bool { return v.Name() == id && v.Value() == false }) {
		f.addPlugin(&Plugin{ID: id, Root: root, EnabledBy: cmp.Or(by, manifest.Value("name"), Value{manifest, manifest.Tree.Root}),
			Scope: scope, NeedsTrust: scope == Project})
	}
}

func (f *finder) addPlugin(p *Plugin) {
	if p.NeedsTrust && f.Untrusted {
		return
	}
	p.fileScope = f.scopeAt(p.Root)
	manifest := f.open(path.Join(p.Root, manifestName), PluginFile, p.fileScope)
	p.manifests = append(p.manifests, Value{manifest, manifest.Tree.Root})
	name, _, _ := strings.Cut(p.ID, "@")
	p.Name = cmp.Or(manifest.Value("name").Text(), name)
	p.DataDir = path.Join(f.ConfigDir, "plugins/data", folderName(p.ID))
	p.mainAgent = cmp.Or(f.open(path.Join(p.Root, "settings.json"), PluginDataFile, p.fileScope).Value("agent"), manifest.Value("settings.agent"))
	f.plugins = append(f.plugins, p)
}

func folderName(id string) string { return regexp.MustCompile(`[^\w-]`).ReplaceAllString(id, "-") }

// pluginRecord gives what Claude Code has noted in one of its files about plugins.
func (f *finder) pluginRecord(name string, keys ...string) Value {
	if !f.wholeMachine() {
		return Value{}
	}
	file := f.open(path.Join(f.ConfigDir, "plugins", name), PluginDataFile, User)
	return Value{file, file.Tree.Root}.At(keys...)
}

func (f *finder) addMarketPlugin(entry Value, name, market string) {
	p := &Plugin{ID: entry.Name(), EnabledBy: entry, Scope: entry.File.Scope}
	registered := f.pluginRecord("known_marketplaces.json", market)
	known := registered
	for _, declared := range f.Effective().Marketplaces {
		if !known.Set() && declared.Name() == market {
			known, p.NeedsTrust = declared, declared.File.Scope.InRepository()
		}
	}
	dir, local := f.marketplaceDir(known)
	if local {
		p.Marketplace = dir
	}
	var listing Value
	if dir != "" {
		listing, p.Root = f.listedPlugin(dir, name)
	}
	// A marketplace on the disk is loaded from where it lies, and any other from the copy installed.
	if !local || p.Root == "" {
		p.Root = f.installedAt(p.ID)
	}
	switch {
	case p.Root != "" && f.Disk.IsDir(p.Root):
		if listing.Set() {
			p.manifests = []Value{listing}
		}
		f.addPlugin(p)
	case !f.Untrusted || registered.Set() || !entry.File.Scope.InRepository():
		f.miss(entry, message.New("source.plugin-absent", message.Code("plugin", p.ID)))
	}
}

func (f *finder) marketplaceDir(known Value) (dir string, local bool) {
	switch written := known.Get("source", "path").Text(); known.Get("source", "source").Text() {
	case "directory":
		return f.Locate(f.Top(), written), true
	case "file":
		return path.Dir(path.Dir(f.Locate(f.Top(), written))), true
	}
	if location := known.Get("installLocation").Text(); IsAbs(slashed(location)) {
		return slashed(location), false
	}
	return "", false
}

// listedPlugin gives a plugin's entry in a marketplace, and its folder if that is in the marketplace's own.
func (f *finder) listedPlugin(dir, name string) (listing Value, root string) {
	market := f.open(path.Join(dir, marketplaceName), PluginDataFile, f.scopeAt(dir))
	for _, listing := range market.Value("plugins").List() {
		if listing.Get("name").Text() == name {
			return listing, listedFolder(dir, listing)
		}
	}
	return Value{}, ""
}

// listedFolder is "" for a plugin that its marketplace does not hold itself.
func listedFolder(marketplace string, listing Value) string {
	switch source := listing.Get("source"); {
	case !source.Is(jsontree.String):
		return ""
	case strings.HasPrefix(source.Str, "."):
		return path.Join(marketplace, source.Str)
	default:
		return path.Join(marketplace, listing.File.Value("metadata.pluginRoot").Text(), source.Str)
	}
}

// installedAt gives the copy installed for this project, or else the one for the user.
func (f *finder) installedAt(id string) (root string) {
	installs := f.pluginRecord("installed_plugins.json", "plugins", id)
	for _, install := range append(installs.List(), installs) {
		switch dir, project := slashed(install.Get("installPath").Text()), slashed(install.Get("projectPath").Text()); {
		case !IsAbs(dir):
		case project == "":
			root = cmp.Or(root, dir)
		case project == f.Dir || project == f.Repository.Root || project == f.Repository.MainRoot:
			return dir
		}
	}
	return root
}

// slashed gives a path that Claude Code recorded on Windows in our form.
func slashed(recorded string) string {
	if len(recorded) > 2 && recorded[1:3] == `:\` {
		return strings.ReplaceAll(recorded, `\`, "/")
	}
	return recorded
}
