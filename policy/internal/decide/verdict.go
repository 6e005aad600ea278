// Package decide says what Claude Code would do with a tool call, and why.
package decide

import (
	"reflect"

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
	// Dir is the folder that earlier calls have moved the shell to. Empty means the start folder.
	Dir string
	// Later is set if the conversation has run a Bash command already.
	Later bool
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
}

func (r Reason) equal(other Reason) bool {
	return r.Source == other.Source && r.Message.ID == other.Message.ID && reflect.DeepEqual(r.Message, other.Message)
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
