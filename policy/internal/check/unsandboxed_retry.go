package check

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/program"
	"sandline/policy/internal/rule"
)

// mostRelated bounds the other places listed under one finding.
const mostRelated = 8

func unsandboxedRetry(p *pass) {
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
	var others []*config.Rule
	for _, r := range p.Rules(rule.Allow) {
		if !isLiveCommand(r) {
			continue
		}
		risk := riskOf(r.Command)
		if risk.Power == program.None {
			risk = p.worstOf(r)
		}
		if risk.Power == program.None {
			if !p.engine.Restricts(risk.Example) {
				others = append(others, r)
			}
		} else if t, ok := p.retryUnder(r, risk); ok {
			f := p.report(r.Source, "%s also approves a retry outside the sandbox, so when the sandbox blocks it Claude can %s, with no prompt.", quote(r.Text), outsideThreat(risk))
			p.closeRetry(f, t).offer(p.denyInstead(r))
		}
	}
	p.retryOfOthers(others)
}

// retryIsOpen reports whether nothing stands between an allow rule and the retry.
func (p *pass) retryIsOpen() bool {
	closes := func(r *config.Rule) bool {
		return r.MatchesTool("Bash") || r.Tool == "Bash" && r.Parameter.Name == "dangerouslyDisableSandbox" && r.Parameter.Matches("true")
	}
	return p.isOn("sandbox.allowUnsandboxedCommands") &&
		!slices.ContainsFunc(p.Rules(rule.Ask), closes) && !slices.ContainsFunc(p.Rules(rule.Deny), closes)
}

// retryUnder finds a command of the rule's whose retry gets through.
func (p *pass) retryUnder(r *config.Rule, risk program.Risk) (trial, bool) {
	for _, command := range examplesOf(r.Command, risk) {
		if t := p.try(retryCall(command, defaultMode)); t.escapes() {
			return t, true
		}
	}
	return trial{}, false
}

func outsideThreat(risk program.Risk) string {
	switch {
	case risk.Power == program.Root:
		return "run it again with its privileges"
	case risk.Power == program.Network && risk.Broad:
		return "run it again and reach any host"
	case risk.Power == program.Network:
		return "run it again past the host list"
	case risk.Broad:
		return "run any code on your machine"
	}
	return "have it run the project's code, which it can edit, on your machine"
}

func (p *pass) retryInBypass(t trial) {
	p.closeRetry(p.report(p.Get("permissions.defaultMode"),
		"Bypass mode also approves a retry outside the sandbox, so any command that the sandbox blocks can run again without it, with no prompt."), t)
}

// retryOfOthers gives the rules of ordinary commands one warning between them.
func (p *pass) retryOfOthers(rules []*config.Rule) {
	for i, r := range rules {
		t, ok := p.retryUnder(r, riskOf(r.Command))
		if !ok {
			continue
		}
		subject, rest := quote(r.Text)+" also approves", rules[i+1:]
		if len(rest) > 0 {
			subject = quote(r.Text) + " and " + count(len(rest), "more allow rule") + " also approve"
		}
		f := p.report(r.Source, "%s a retry outside the sandbox, so those commands can leave it with no prompt.", subject).as(Warning)
		f.Value = "permissions.allow"
		p.closeRetry(f, t)
		for _, other := range rest[:min(len(rest), mostRelated)] {
			f.see(other.Source, "so does "+quote(other.Text))
		}
		return
	}
}

// retryFixes are the same for every finding in one file.
type retryFixes struct{ ask, forbid Fix }

// closeRetry gives a finding its witness and the two fixes that close the gap for every rule.
func (p *pass) closeRetry(f *Finding, t trial) *Finding {
	fixes, known := p.retryFixes[f.File]
	if !known {
		fixes.ask = p.newRules(f.File, rule.Ask, retryRule).safeIf(true)
		fixes.forbid = p.setting(f.File, "sandbox.allowUnsandboxedCommands", false).safeIf(!p.autoAllows())
		p.retryFixes[f.File] = fixes
	}
	p.prove(f, t).see(p.switchedBy, "the sandbox is on").offer(fixes.ask)
	// An excluded command leaves the sandbox without being a retry.
	if command, _ := t.call.Input["command"].(string); !p.isExcluded(command) {
		f.offer(fixes.forbid)
	}
	return f
}
