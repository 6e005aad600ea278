package check

import (
	"slices"

	"sandline/policy/internal/decide"
	"sandline/policy/internal/example"
	"sandline/policy/internal/program"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// mostRelated bounds the other places listed under one finding.
const mostRelated = 8

func unsandboxedRetry() Check {
	return Check{ID: "unsandboxed-retry", Level: Error, Summary: message.New("finding.unsandboxed-retry"), run: (*pass).unsandboxedRetry}
}

func (p *pass) unsandboxedRetry() {
	if !p.sandboxed || !p.retryIsOpen() {
		return
	}
	if p.engine.Mode("") == bypass {
		if t := p.try(retryCall("curl -s "+exampleURL, bypass)); t.escapes() {
			p.retryInBypass(t)
		} else if t := p.try(retryCall("echo hi", bypass)); t.escapes() {
			p.retryInBypass(t)
		}
	}
	others := make([]allowance, 0, len(p.allowances()))
	for _, r := range p.allowances() {
		if !isLiveCommand(r.Rule) {
			continue
		}
		risk := riskOf(r.Command)
		if risk.Power == program.None {
			risk = p.withScript(r, risk)
		}
		if risk.Power == program.None {
			if !p.engine.Restricts(risk.Example) {
				others = append(others, r)
			}
		} else if t, ok := p.retryUnder(r, risk); ok {
			f := p.report(r.Source, r.qualify(message.New("finding.approves-retry", message.Code("rule", r.Text), message.Part("threat", outsideThreat(risk)))))
			p.closeRetry(f, t).offer(p.denyInstead(r.Rule))
		}
	}
	p.retryOfOthers(others)
}

// retryIsOpen reports whether nothing stands between an allow rule and the retry.
func (p *pass) retryIsOpen() bool {
	limit, _ := p.engine.RetryLimit()
	return limit == decide.Allow
}

// retryUnder finds a command of the rule's whose retry gets through.
func (p *pass) retryUnder(r allowance, risk program.Risk) (trial, bool) {
	commands := example.Witness.Commands(r.Command)
	if risk.Example == risk.Script {
		commands = slices.Insert(commands, 0, risk.Script)
	}
	for _, command := range commands {
		if t := r.try(p.Settings, retryCall(command, defaultMode)); t.escapes() {
			return t, true
		}
	}
	return trial{}, false
}

func outsideThreat(risk program.Risk) message.Message {
	switch {
	case risk.Power == program.Root:
		return message.New("finding.threat-root")
	case risk.Power == program.Network && risk.Broad:
		return message.New("finding.threat-any-host")
	case risk.Power == program.Network:
		return message.New("finding.threat-host")
	case risk.Broad:
		return message.New("finding.threat-code")
	}
	return message.New("finding.threat-project-code")
}

func (p *pass) retryInBypass(t trial) {
	p.closeRetry(p.report(p.modeSource(),
		message.New("finding.bypass-retries")), t)
}

// retryOfOthers gives the rules of ordinary commands one warning between them.
func (p *pass) retryOfOthers(rules []allowance) {
	for i, r := range rules {
		t, ok := p.retryUnder(r, riskOf(r.Command))
		if !ok {
			continue
		}
		rest := rules[i+1:]
		says := message.New("finding.rule-retries", message.Code("rule", r.Text))
		if len(rest) > 0 {
			says = message.New("finding.rules-retry", message.Code("rule", r.Text), message.Number("count", len(rest)))
		}
		f := p.report(r.Source, r.qualify(says)).as(Warning)
		f.Value = "permissions.allow"
		p.closeRetry(f, t)
		for _, other := range rest[:min(len(rest), mostRelated)] {
			f.see(other.Source, message.New("finding.see-so-does", message.Code("rule", other.Text)))
		}
		return
	}
}

// closeRetry gives a finding its witness and the two fixes that close the gap for every rule.
func (p *pass) closeRetry(f *Finding, t trial) *Finding {
	p.prove(f, t).causedBy("retry-open").see(p.switchedBy, message.New("finding.see-sandbox-on"))
	f.offer(p.newRules(f.File, rule.Ask, example.RetryRule).safeIf(true))
	// An excluded command leaves the sandbox without being a retry.
	if command, _ := t.call.Input["command"].(string); !p.isExcluded(command) {
		f.offer(p.turn(f.File, p.sandbox.AllowUnsandboxed, false).safeIf(!p.autoAllows() && !p.sandbox.AllowUnsandboxed.By.Set()))
	}
	return f
}
