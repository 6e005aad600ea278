// Package decide says what Claude Code would do with a tool call, and why.
package decide

import (
	"maps"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decision"
	"sandline/policy/message"
)

// Decision is what happens to a call.
type Decision = decision.Decision

// The decisions, for callers that import only this package.
const (
	Allow         = decision.Allow
	Classifier    = decision.Classifier
	Ask           = decision.Ask
	Deny          = decision.Deny
	RefuseToStart = decision.RefuseToStart
)

// Call is one use of a tool. An empty Mode leaves it to the settings.
type Call struct {
	Tool  string
	Input map[string]any
	Mode  string
	// Via is how the call comes about. It is an alternative to an engine of Settings.Within.
	Via Via
	// Dir is the folder that earlier calls have moved the shell to. Empty means the start folder.
	Dir string
	// Later is set if the conversation has run a Bash command already.
	Later bool
}

// Retry gives the same call, asking to run outside the sandbox.
func (c Call) Retry() Call {
	input := map[string]any{}
	maps.Copy(input, c.Input)
	input[RetryParameter] = true
	c.Input = input
	return c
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
	// Active is the skill, command or subagent that the call's Via led to.
	Active *config.Extension
	// Placement says why a Bash call runs where it does.
	Placement Reason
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
	// Message is a clause. Its id says which kind of reason this is.
	Message message.Message
	// Source is the setting behind the reason. It is unset for built-in behaviour.
	Source config.Value
	// Rule is set if Source is a permission rule.
	Rule *config.Rule

	// refusesPrompt marks the reason that turns a prompt into a denial.
	refusesPrompt bool
}

func (r Reason) equal(other Reason) bool {
	return r.Source == other.Source && r.Message.Equal(other.Message)
}

// Same reports whether both verdicts decide alike, and run a command in the same place.
func (v Verdict) Same(other Verdict) bool {
	return v.Decision == other.Decision && v.Sandboxed == other.Sandboxed
}

// Summary gives the decision on a call of the tool, and for a command where it runs.
func (v Verdict) Summary(tool string) message.Message {
	switch {
	case tool != "Bash" || v.Decision != Allow && v.Decision != Ask:
		return message.Verbatim(string(v.Decision))
	case v.Sandboxed:
		return message.New("explain.inside", message.Text("decision", string(v.Decision)))
	}
	return message.New("explain.outside", message.Text("decision", string(v.Decision)))
}

// Escapes reports whether a Bash call runs outside the sandbox with nobody's approval.
func (v Verdict) Escapes() bool { return v.Decision == Allow && !v.Sandboxed }

// Rule gives the first permission rule among the reasons, or nil.
func (v Verdict) Rule() *config.Rule {
	for _, reason := range v.Because {
		if reason.Rule != nil {
			return reason.Rule
		}
	}
	return nil
}
