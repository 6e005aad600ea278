package check

import (
	"sandline/policy/internal/decide"
	"sandline/policy/internal/rule"
)

func askOverridesDeny(p *pass) {
	for _, r := range p.Rules(rule.Ask) {
		if !isLiveCommand(r) || r.Command.Form != rule.Exact {
			continue
		}
		denies := p.engine.CommandRules(rule.Deny, r.Command.Text)
		if len(denies) == 0 {
			continue
		}
		if t := p.try(commandCall("Bash", r.Command.Text, defaultMode)); t.Decision == decide.Ask {
			deny := denies[0]
			f := p.report(r.Source, "An exact ask rule beats a wildcard deny, so this command needs only a yes, although %s in %s settings forbids it.", quote(deny.Text), deny.Source.File.Scope)
			p.prove(f, t).see(deny.Source, "the deny rule that loses").offer(removal(r.Source, "Remove the ask rule").safeIf(true))
		}
	}
}
