package check

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/schema"
	"sandline/policy/message"
)

func mcpInvalid() Check {
	return Check{ID: "mcp-invalid", Level: Error, Summary: message.New("finding.mcp-invalid"), run: (*pass).mcpInvalid}
}

func (p *pass) mcpInvalid() {
	for _, file := range p.Files {
		root := rootOf(file)
		switch {
		case file.Kind != config.MCPFile:
		case len(file.Tree.Problems) > 0 && file.Status == config.Dropped && root.Is(jsontree.Object):
			first := file.Tree.Problems[0]
			f := p.reportAt(startOf(file, "mcpServers"), message.New("finding.servers-need-json"))
			f.Related = []Related{{Span{file, first.Start, first.End}, first.Cause.Message()}}
		case root.Get("mcpServers") == nil && root.Get("servers").Is(jsontree.Object):
			servers := root.At("servers")
			p.report(servers, message.New("finding.servers-misnamed")).
				offer(Fix{ID: "rename", Title: message.New("findingfix.rename", message.Text("key", `"mcpServers"`)), Change: func(d *config.Draft) { d.In(file).Rename(servers.Node, "mcpServers") }})
		default:
			p.reportFaults(file)
		}
	}
	for _, byName := range p.serversBeyondMCPFiles() {
		for _, fault := range schema.ValidateMCP(jsontree.Wrap("mcpServers", byName.Node)).Faults {
			if fault.Loss != schema.LosesNothing {
				p.report(within(byName, fault.Node), message.Join(fault.Text, message.New("finding.server-skipped")))
			}
		}
	}
}

// serversBeyondMCPFiles gives the objects of servers by name in ~/.claude.json, subagents and plugins.
func (p *pass) serversBeyondMCPFiles() []config.Value {
	var objects []config.Value
	for _, file := range slices.Concat(p.Present(config.StateFile), p.Present(config.PluginServersFile)) {
		objects = append(objects, file.Value("mcpServers"))
	}
	for _, entry := range p.StateEntries() {
		objects = append(objects, entry.At("mcpServers"))
	}
	for _, e := range p.Extensions() {
		if servers := e.Fields.At("mcpServers"); e.Kind == config.AgentFile && e.Plugin == nil {
			objects = append(append(objects, servers.List()...), servers)
		}
	}
	return slices.DeleteFunc(objects, func(v config.Value) bool { return !v.Is(jsontree.Object) })
}
