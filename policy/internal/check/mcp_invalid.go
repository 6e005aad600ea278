package check

import (
	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
)

func mcpInvalid(p *pass) {
	for _, file := range p.Files {
		root := rootOf(file)
		switch {
		case file.Kind != config.MCPFile:
		case len(file.Tree.Problems) > 0 && file.Status == config.Dropped && root.Is(jsontree.Object):
			first := file.Tree.Problems[0]
			f := p.reportAt(startOf(file, "mcpServers"), "None of these servers starts while the file is not strict JSON.")
			f.Related = []Related{{Span{file, first.Start, first.End}, first.Cause.String()}}
		case root.Get("mcpServers") == nil && root.Get("servers").Is(jsontree.Object):
			servers := root.At("servers")
			p.report(servers, `Claude Code looks for servers under "mcpServers", so none of these starts.`).
				offer(Fix{Title: `Rename to "mcpServers"`, Change: func(d *config.Draft) { d.In(file).Rename(servers.Node, "mcpServers") }})
		default:
			p.reportFaults(file)
		}
	}
}
