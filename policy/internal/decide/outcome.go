package decide

import (
	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// level ranks what a tool's own checks make of a call, before the mode is applied.
type level uint8

const (
	// allowedByRule calls match a scoped allow rule.
	allowedByRule level = iota
	allowedWithoutRule
	// unmatched calls have nothing for or against them.
	unmatched
	// needsToolRule calls are approved by a rule for the whole tool, but by no scoped one.
	needsToolRule
	// needsBypass calls are approved by bypass mode, but by no rule.
	needsBypass
	// needsAutoAllow calls prompt in every mode, unless the sandbox's auto-allow approves them.
	needsAutoAllow
	alwaysAsks
	denied
)

type outcome struct {
	level level
	Reason
}

func because(l level, text message.Message) outcome { return outcome{l, Reason{Message: text}} }

func bySetting(l level, text message.Message, source config.Value) outcome {
	return outcome{l, Reason{Message: text, Source: source}}
}

func byRule(r *config.Rule) outcome {
	return byRuleSaying(r, message.New("decide.rule", message.Part("list", listOf(r)), message.Text("rule", r.Text)))
}

func byRuleOn(r *config.Rule, subject string) outcome {
	return byRuleSaying(r, message.New("decide.rule-on",
		message.Part("list", listOf(r)), message.Text("rule", r.Text), message.Text("subject", subject)))
}

// byRuleSaying takes its level from the rule's list.
func byRuleSaying(r *config.Rule, text message.Message) outcome {
	return outcome{[...]level{allowedByRule, alwaysAsks, denied}[r.Effect], Reason{Message: text, Source: r.Source, Rule: r}}
}

func listOf(r *config.Rule) message.Message {
	switch r.Effect {
	case rule.Allow:
		return message.New("decide.list-allow")
	case rule.Ask:
		return message.New("decide.list-ask")
	}
	return message.New("decide.list-deny")
}

// worse gives the higher outcome, and the first of two equal ones.
func worse(a, b outcome) outcome {
	if b.level > a.level {
		return b
	}
	return a
}
