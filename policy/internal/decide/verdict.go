// Package decide says what Claude Code would do with a tool call, and why.
package decide

import "sandline/policy/internal/config"

// Decision is what happens to a call.
type Decision string

const (
	Allow Decision = "allow"
	Ask   Decision = "ask"
	Deny  Decision = "deny"
	// Classifier means that auto mode's model decides.
	Classifier    Decision = "classifier"
	RefuseToStart Decision = "refuse-to-start"
)

// Call is one use of a tool. An empty Mode leaves it to the settings.
type Call struct {
	Tool  string
	Input map[string]any
	Mode  string
}

func (c Call) text(field string) string {
	text, _ := c.Input[field].(string)
	return text
}

// Verdict is the answer to a Call.
type Verdict struct {
	Decision Decision
	// Sandboxed is meaningful for a Bash call that is not denied.
	Sandboxed bool
	// Mode is the permission mode that applied.
	Mode string
	// Because starts with what decided.
	Because []Reason
	// Parts holds each command of a compound Bash call.
	Parts []Part
}

// Part is one command of a compound call, judged as if the rest were allowed.
type Part struct {
	Command  string
	Decision Decision
	Because  []Reason
}

// Reason is one link in the chain that leads to a decision.
type Reason struct {
	// Text is a clause that may quote the settings, secrets and all.
	Text string
	// Source is the setting behind the reason. It is unset for built-in behaviour.
	Source config.Value
	// Rule is set if Source is a permission rule.
	Rule *config.Rule
}

// Rule gives the first permission rule among the reasons, or nil.
func (v Verdict) Rule() *config.Rule {
	for _, reason := range v.Because {
		if reason.Rule != nil {
			return reason.Rule
		}
	}
	return nil
}

// level ranks what a tool's own checks make of a call, before the mode has its say.
type level uint8

const (
	// ruled calls are approved by a scoped allow rule.
	ruled level = iota
	// harmless calls are approved without one.
	harmless
	// unmatched calls have nothing for or against them.
	unmatched
	// doubted calls are beyond any scoped rule for the tool, but not beyond a rule for the whole tool.
	doubted
	// guarded calls are beyond every allow rule, but not beyond bypass mode.
	guarded
	// blocked calls prompt in every mode, unless the sandbox approves them.
	blocked
	// insisted calls prompt in every mode.
	insisted
	denied
)

type outcome struct {
	level level
	Reason
}

func because(l level, text string) outcome { return outcome{l, Reason{Text: text}} }

func bySetting(l level, text string, source config.Value) outcome {
	return outcome{l, Reason{Text: text, Source: source}}
}

// byRule takes its level from the rule's list. The subject may be empty.
func byRule(r *config.Rule, subject string) outcome {
	text := "the " + r.Effect.String() + " rule " + r.Text + " matches"
	if subject != "" {
		text += " " + subject
	}
	return outcome{[...]level{ruled, insisted, denied}[r.Effect], Reason{text, r.Source, r}}
}

// worse gives the higher outcome, and the first of two equal ones.
func worse(a, b outcome) outcome {
	if b.level > a.level {
		return b
	}
	return a
}
