package config

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/jsontree"
	"sandline/policy/message"
)

// declared gives what the manifests say under a dotted key, with lists taken apart.
func (p *Plugin) declared(key string) []Value {
	var values []Value
	for _, manifest := range p.manifests {
		if v := manifest.atDotted(key); v.Is(jsontree.Array) {
			values = append(values, v.List()...)
		} else if v.Set() {
			values = append(values, v)
		}
	}
	return values
}

// paths gives the usual place of a part, and those that the manifests name. Named commands take
// the place of the usual ones. Other parts may too, but reading both can only report more.
func (p *Plugin) paths(key, usual string) []string {
	var paths []string
	if key != "commands" || len(p.declared(key)) == 0 {
		paths = append(paths, path.Join(p.Root, usual))
	}
	for _, v := range p.declared(key) {
		if named := path.Join(p.Root, strings.TrimSuffix(v.Text(), "/SKILL.md")); v.Is(jsontree.String) && !slices.Contains(paths, named) {
			paths = append(paths, named)
		}
	}
	return paths
}

func (p *Plugin) origin() Origin { return Origin{Plugin: p, NeedsTrust: p.NeedsTrust} }

// parts gives the JSON of one part of a plugin, from its files and from within its manifests. A file
// may hold it under the part's key or, unless it is of hooks, bare.
func (f *finder) parts(p *Plugin, key, usual string, kind Kind) []Value {
	var parts []Value
	for _, name := range p.paths(key, usual) {
		if strings.HasSuffix(name, ".mcpb") || strings.HasSuffix(name, ".dxt") {
			f.miss(p.EnabledBy, message.New("source.bundle", message.Code("plugin", p.ID), message.Code("file", path.Base(name))))
		} else if file := f.open(name, kind, p.fileScope); file.Status != Absent && (kind != PluginHooksFile || file.Value(key).Set()) {
			parts = append(parts, Value{file, file.Tree.Root})
		}
	}
	parts = append(parts, slices.DeleteFunc(p.declared(key), func(v Value) bool { return !v.Is(jsontree.Object) })...)
	for i, part := range parts {
		parts[i] = cmp.Or(part.At(key), part)
	}
	return parts
}

func findPluginHooks(f *finder) {
	if f.LooseFile != "" && f.LooseKind == PluginHooksFile {
		root := path.Dir(path.Dir(f.LooseFile))
		p := &Plugin{ID: path.Base(root), Name: path.Base(root), Root: root, DataDir: root}
		f.addHooks(wellFormedHooks(f.open(f.LooseFile, PluginHooksFile, f.LooseScope).Value("hooks")), p.origin(), f.LooseScope)
	}
	for _, p := range f.Plugins() {
		for _, events := range f.parts(p, "hooks", "hooks/hooks.json", PluginHooksFile) {
			f.addHooks(wellFormedHooks(events), p.origin(), p.Scope)
		}
	}
}

func findPluginServers(f *finder) {
	for _, p := range f.Plugins() {
		for _, byName := range f.parts(p, "mcpServers", ".mcp.json", PluginServersFile) {
			f.addServers(byName, p.origin())
		}
	}
}

// findPluginHelpers yields language servers and monitors.
func findPluginHelpers(f *finder) {
	if f.LooseFile != "" && f.LooseKind == PluginDataFile {
		f.open(f.LooseFile, PluginDataFile, f.LooseScope)
	}
	for _, p := range f.Plugins() {
		add := func(name string, v Value) {
			if v.Get("command").Text() != "" {
				f.helpers = append(f.helpers, &Helper{p.origin(), name, v})
			}
		}
		for _, byName := range f.parts(p, "lspServers", ".lsp.json", PluginDataFile) {
			for _, server := range valuesIn(byName.File, byName.Members()) {
				add("lspServers."+server.Name(), server)
			}
		}
		seen := map[*jsontree.Node]bool{}
		for _, key := range []string{"monitors", "experimental.monitors"} {
			for _, part := range f.parts(p, key, "monitors/monitors.json", PluginDataFile) {
				for _, monitor := range append(part.List(), part) {
					if !seen[monitor.Node] {
						seen[monitor.Node] = true
						add("monitors."+monitor.Get("name").Text(), monitor)
					}
				}
			}
		}
	}
}
