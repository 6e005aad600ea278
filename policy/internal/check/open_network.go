package check

import (
	"strings"

	"sandline/policy/internal/grant"
)

func openNetwork(p *pass) {
	if !p.sandboxed {
		return
	}
	hosts := grant.Of(p.Settings).Hosts()
	for _, e := range hosts.Allowed {
		reach := "every host"
		if isPublicSuffix(e.Name) {
			reach = "every host under " + e.Name[1:] + ", where anyone can register one"
		} else if e.Name != "*" {
			continue
		}
		if !hosts.Connect(strings.Replace(e.Name, "*", exampleName, 1), e.Port, defaultMode).Allowed() {
			continue
		}
		f := p.report(e.Value, "%s lets sandboxed commands reach %s, so whatever they can read can leave.", quote(e.Value.Text()), reach).
			offer(removal(e.Value, "Remove the entry").safeIf(true))
		if t := p.try(fetchCall(defaultMode)); t.allowed() && t.Rule() != nil && t.Rule().Source == e.Value {
			p.prove(f, t)
		}
	}
	if p.engine.Mode("") == bypass && hosts.Connect(exampleName, 443, bypass).Default == grant.BypassMode {
		mode := p.Get("permissions.defaultMode")
		p.report(mode, "In bypass mode the sandbox lets commands reach every host, listed or not, unless strictAllowlist is on.").
			offer(p.setting(mode.File, "sandbox.network.strictAllowlist", true).safeIf(true))
	}
}

func isPublicSuffix(pattern string) bool {
	switch pattern {
	case "*.com", "*.net", "*.org", "*.io", "*.dev", "*.app", "*.ai", "*.co", "*.xyz", "*.jp", "*.co.jp", "*.uk", "*.co.uk", "*.de", "*.cn":
		return true
	}
	return false
}
