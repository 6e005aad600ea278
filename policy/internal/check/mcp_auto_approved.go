package check

import (
	"sandline/policy/internal/config"
)

func mcpAutoApproved(p *pass) {
	all, v := p.Bool("enableAllProjectMcpServers")
	if !all {
		return
	}
	var names []string
	for _, server := range p.Servers() {
		if server.File.Scope.InRepository() {
			names = append(names, server.Name())
		}
	}
	title := "Set it to false"
	if len(names) > 0 {
		title = "Approve only " + shorten(listOf(names))
	}
	p.report(v, "Every server in a .mcp.json starts unasked, outside the sandbox, including one that the next pull adds.").
		offer(Fix{Title: title, Safe: true, Change: func(d *config.Draft) {
			d.Replace(v, false)
			for _, name := range names {
				d.Append(v.File, "enabledMcpjsonServers", name)
			}
		}})
}
