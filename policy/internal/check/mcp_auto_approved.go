package check

import (
	"sandline/policy/internal/config"
	"sandline/policy/message"
)

func mcpAutoApproved() Check {
	return Check{ID: "mcp-auto-approved", Level: Warning, Summary: message.New("finding.mcp-auto-approved"), run: (*pass).mcpAutoApproved}
}

func (p *pass) mcpAutoApproved() {
	approvals := p.Effective().MCP
	v := approvals.EnableAll.When(true)
	if !v.Set() {
		return
	}
	var names []string
	for _, server := range p.MCPServers() {
		if server.Approval == v {
			names = append(names, server.Name)
		}
	}
	title := message.New("findingfix.set-false")
	if len(names) > 0 {
		title = message.New("findingfix.approve-only", message.ShortList("servers", plain(names)))
	}
	p.report(v, message.New("finding.all-servers-start")).
		offer(editing(v.File, Fix{ID: "approve-by-name", Title: title, Change: func(d *config.Draft) {
			d.Replace(v, false)
			for _, name := range names {
				d.Append(v.File, approvals.Enabled.Key, name)
			}
		}}))
}
