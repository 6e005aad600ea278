package check

import (
	"sandline/policy/internal/config"
	"sandline/policy/message"
)

func mcpAutoApproved() Check {
	return Check{ID: "mcp-auto-approved", Level: Warning, Summary: message.New("finding.mcp-auto-approved"), run: (*pass).mcpAutoApproved}
}

func (p *pass) mcpAutoApproved() {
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
	title := message.New("findingfix.set-false")
	if len(names) > 0 {
		title = message.New("findingfix.approve-only", message.ShortList("servers", plain(names)))
	}
	p.report(v, message.New("finding.all-servers-start")).
		offer(Fix{ID: "approve-by-name", Title: title, Change: func(d *config.Draft) {
			d.Replace(v, false)
			for _, name := range names {
				d.Append(v.File, "enabledMcpjsonServers", name)
			}
		}})
}
