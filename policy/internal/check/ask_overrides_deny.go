package check

import (
	"sandline/policy/internal/decide"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

func askOverridesDeny() Check {
	return Check{ID: "ask-overrides-deny", Level: Warning, Summary: message.New("finding.ask-overrides-deny"), run: (*pass).askOverridesDeny}
}

func (p *pass) askOverridesDeny() {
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
			f := p.report(r.Source, message.New("finding.exact-ask-wins", message.Code("rule", deny.Text), message.Part("scope", deny.Source.File.Scope.Message())))
			p.prove(f, t).see(deny.Source, message.New("finding.see-losing-deny")).offer(removal(r.Source).titled(message.New("findingfix.remove-ask-rule")))
		}
	}
}
