package decide

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decision"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// RetryRule, in the ask or deny list, covers every retry outside the sandbox.
const RetryRule = "Bash(" + RetryParameter + ":true)"

// An Exit is a command that would run outside the sandbox, unless its verdict refuses it.
type Exit struct {
	Command string
	// Retry is set if the agent has to ask to leave. Otherwise the command is excluded, or there is
	// no sandbox.
	Retry bool
	Verdict
}

// Exits answers "can a command leave the sandbox?" with the widest way out of each kind. The
// decision of a way that does not exist is Deny.
type Exits struct {
	// AnyRetry is the retry of a command that no rule names, and Retry the widest of any command.
	AnyRetry, Retry Exit
	// Excluded is the widest command that starts outside.
	Excluded Exit
}

// Widest gives the widest way out.
func (x Exits) Widest() Exit { return widerExit(x.Retry, x.Excluded) }

// RetryLimit gives the widest decision that the retry of any command can get, whatever the allow
// rules and the mode. Unless that is Allow, the reason names the setting that limits it.
func (e *Engine) RetryLimit() (Decision, Reason) {
	switch {
	case e.scrubbed:
		return Deny, Reason{Message: message.New("decide.retry-scrubbed")}
	case e.retriesBarred.Set():
		return Deny, Reason{Message: message.New("decide.retry-barred"), Source: e.retriesBarred}
	}
	t := toolCall{Engine: e, Call: Call{Tool: "Bash", Input: map[string]any{RetryParameter: true}}}
	for _, list := range []rule.Effect{rule.Deny, rule.Ask} {
		if r := t.generalRule(list); r != nil {
			return decision.Of(list), byRule(r).Reason
		}
	}
	return Allow, Reason{}
}

// Exit gives the wider of one command's two ways out: as it is, and as a retry.
func (e *Engine) Exit(command, mode string) Exit {
	return widerExit(e.tryExit(command, mode, false), e.tryExit(command, mode, true))
}

// Exits tries a command of each exclusion and allow rule, and one that none of them names.
func (e *Engine) Exits(mode string) Exits {
	const unnamed, filler = "any-command", "x"
	x := Exits{AnyRetry: e.tryExit(unnamed, mode, true), Excluded: e.tryExit(unnamed, mode, false)}
	x.Retry = x.AnyRetry
	excluded := e.settings.Effective().Sandbox.Excluded.Items
	for _, entry := range excluded {
		x.Excluded = widerExit(x.Excluded, e.tryExit(rule.ParseCommand(entry.Str).Example(filler), mode, false))
	}
	limit, _ := e.RetryLimit()
	for _, r := range e.settings.Rules(rule.Allow) {
		if r.Kind != rule.OnCommand || r.Tool != "Bash" {
			continue
		}
		command := r.Command.Example(filler)
		if limit == Allow && x.Retry.Decision != Allow {
			x.Retry = widerExit(x.Retry, e.tryExit(command, mode, true))
		}
		if len(excluded) > 0 && x.Excluded.Decision != Allow {
			x.Excluded = widerExit(x.Excluded, e.tryExit(command, mode, false))
		}
	}
	return x
}

// ExitUnder gives the widest way out for the commands of one allow rule, given some examples of them.
// It adds the excluded commands that the rule covers.
func (e *Engine) ExitUnder(r *config.Rule, mode string, examples ...string) Exit {
	examples = slices.Clip(examples)
	for _, entry := range e.settings.Effective().Sandbox.Excluded.Items {
		if command := rule.ParseCommand(entry.Str).Example("x"); r.Kind == rule.WholeTool || r.Command.Match(command) {
			examples = append(examples, command)
		}
	}
	widest := Exit{Verdict: Verdict{Decision: Deny}}
	for _, retry := range []bool{false, true} {
		for _, command := range examples {
			if exit := e.tryExit(command, mode, retry); widest.Decision.Refused() || exit.Decision.Wider(widest.Decision) {
				widest = exit
			}
		}
	}
	return widest
}

// tryExit counts a call that stays in the sandbox as refused.
func (e *Engine) tryExit(command, mode string, retry bool) Exit {
	v := e.Bash(command, mode, retry)
	if v.Sandboxed {
		v.Decision, v.Because = Deny, []Reason{v.Placement}
	}
	return Exit{command, retry, v}
}

func widerExit(a, b Exit) Exit {
	if b.Decision.Wider(a.Decision) {
		return b
	}
	return a
}
