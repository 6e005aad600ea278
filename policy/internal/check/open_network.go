package check

import (
	"strings"

	"sandline/policy/internal/grant"
	"sandline/policy/message"
)

func openNetwork() Check {
	return Check{ID: "open-network", Level: Warning, Summary: message.New("finding.open-network"), run: (*pass).openNetwork}
}

func (p *pass) openNetwork() {
	if !p.sandboxed {
		return
	}
	hosts := grant.Of(p.Settings).Hosts()
	for _, e := range hosts.Allowed {
		says := message.New("finding.every-host", message.Code("entry", e.Value.Text()))
		if isPublicSuffix(e.Name) {
			says = message.New("finding.public-suffix", message.Code("entry", e.Value.Text()), message.Text("suffix", e.Name[1:]))
		} else if e.Name != "*" {
			continue
		}
		if !hosts.Connect(strings.Replace(e.Name, "*", exampleName, 1), e.Port, defaultMode).Allowed() {
			continue
		}
		f := p.report(e.Value, says).
			offer(removal(e.Value).titled(message.New("findingfix.remove-entry")))
		if t := p.try(fetchCall(defaultMode)); t.allowed() && t.Rule() != nil && t.Rule().Source == e.Value {
			p.prove(f, t)
		}
	}
	if p.engine.Mode("") == bypass && hosts.Connect(exampleName, 443, bypass).Default == grant.BypassMode {
		mode := p.modeSource()
		p.report(mode, message.New("finding.bypass-hosts")).
			offer(p.turn(mode.File, p.sandbox.Network.StrictAllowlist, true))
	}
}

func isPublicSuffix(pattern string) bool {
	switch pattern {
	case "*.com", "*.net", "*.org", "*.io", "*.dev", "*.app", "*.ai", "*.co", "*.xyz", "*.jp", "*.co.jp", "*.uk", "*.co.uk", "*.de", "*.cn":
		return true
	}
	return false
}
