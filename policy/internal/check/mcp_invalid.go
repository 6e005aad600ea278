package check

import (
	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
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
}
