package check

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/message"
)

func sandboxNotEnabled() Check {
	return Check{ID: "sandbox-not-enabled", Level: Warning, Summary: message.New("finding.sandbox-not-enabled"), run: (*pass).sandboxNotEnabled}
}

func (p *pass) sandboxNotEnabled() {
	if p.sandboxed || slices.ContainsFunc(p.sandbox.Enabled.All, func(v config.Value) bool { return v.Bool }) {
		return
	}
	for _, block := range p.Written("sandbox") {
		var keys []string
		for _, member := range block.Members() {
			if name := member.Name(); name != "enabled" && !isNote(name) {
				keys = append(keys, name)
			}
		}
		if len(keys) == 0 {
			continue
		}
		p.report(block, message.New("finding.not-enabled", message.ShortList("keys", quoted(keys)))).
			see(p.switchedBy, message.New("finding.see-turned-off")).offer(p.turnOnSandbox(block.File))
	}
}
