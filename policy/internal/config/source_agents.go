package config

import (
	"cmp"
	"path"
	"strings"

	"sandline/policy/message"
)

// Unlike skills, a project's subagent shadows a user's.
func findAgents(f *finder) {
	taken := map[string]*Extension{}
	addFrom := func(scopes ...Scope) {
		for _, h := range f.homes("agents", scopes...) {
			for _, page := range f.pages(h.dir) {
				f.addAgentPage(h.dir, page, h.scope, nil, taken)
			}
		}
	}
	if f.LooseFile != "" && f.LooseKind == AgentFile {
		f.addAgentPage(path.Dir(f.LooseFile), path.Base(f.LooseFile), f.LooseScope, nil, taken)
	}
	addFrom(Managed)
	if f.Flags.Agents.Set() {
		file := f.openArgument(f.Flags.Agents, PluginDataFile)
		for _, entry := range valuesIn(file, file.Tree.Root.Members()) {
			f.addAgent(&Extension{Kind: AgentFile, Name: entry.Name(), File: file, Fields: entry}, taken)
		}
	}
	addFrom(Project, Flag, User)
	for _, p := range f.Plugins() {
		f.eachPage(p.paths("agents", "agents"), func(dir, page string) { f.addAgentPage(dir, page, p.fileScope, p, taken) })
	}
}

func (f *finder) addAgentPage(dir, page string, scope Scope, plugin *Plugin, taken map[string]*Extension) {
	e := f.openExtension(path.Join(dir, page), AgentFile, scope, "", plugin)
	if e == nil {
		return
	}
	name := e.Fields.Get("name").Text()
	e.Name = cmp.Or(name, strings.TrimSuffix(path.Base(page), ".md"))
	if folder, _ := path.Split(page); plugin != nil {
		e.Name = plugin.prefix() + strings.ReplaceAll(folder, "/", ":") + e.Name
	} else if name == "" || e.Fields.Get("description").Text() == "" {
		e.Off = message.New("source.agent-without-name")
	}
	f.addAgent(e, taken)
}

func (f *finder) addAgent(e *Extension, taken map[string]*Extension) {
	e.Tools, e.DisallowedTools = toolsIn(e.Fields.At("tools")), toolsIn(e.Fields.At("disallowedTools"))
	if !named(e.Tools, "*").Set() {
		e.ToolsField = e.Fields.At("tools")
	}
	e.Preloads = toolsIn(e.Fields.At("skills"))
	// A plugin's subagents lose their mode, hooks and servers.
	if f.admit(e, "agents", taken); !e.Loaded() || e.Plugin != nil {
		return
	}
	e.Mode = e.Fields.At("permissionMode")
	f.addOwnHooks(e)
	servers := e.Fields.At("mcpServers")
	for _, byName := range append(servers.List(), servers) {
		f.addServers(byName, e.Origin())
	}
}
