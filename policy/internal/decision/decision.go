// Package decision holds the answers that Claude Code and the sandbox give to a request, in order.
package decision

import (
	"cmp"

	"sandline/policy/internal/rule"
)

// Decision is what happens to a tool call, or to a command's request for a file or host. Its text
// is the name that JSON output uses, so compare decisions with Wider and not with <.
type Decision string

// From the widest to the narrowest.
const (
	Allow Decision = "allow"
	// Classifier means that auto mode's model decides, and no person is asked.
	Classifier    Decision = "classifier"
	Ask           Decision = "ask"
	Deny          Decision = "deny"
	RefuseToStart Decision = "refuse-to-start"
)

// Of gives the decision that a matching rule of the list stands for.
func Of(list rule.Effect) Decision {
	return [...]Decision{rule.Allow: Allow, rule.Ask: Ask, rule.Deny: Deny}[list]
}

// Width is 0 for both refusals, then 1 for Ask, 2 for Classifier and 3 for Allow.
func (d Decision) Width() int {
	switch d {
	case Allow:
		return 3
	case Classifier:
		return 2
	case Ask:
		return 1
	}
	return 0
}

// Compare is negative if a lets less through than b, and positive if it lets more through.
func Compare(a, b Decision) int { return cmp.Compare(a.Width(), b.Width()) }

// Wider reports whether d lets more through than the other.
func (d Decision) Wider(other Decision) bool { return Compare(d, other) > 0 }

// Refused reports whether nobody's approval could let it through.
func (d Decision) Refused() bool { return d.Width() == 0 }

// Unattended reports whether it can go ahead with no person asked.
func (d Decision) Unattended() bool { return d.Wider(Ask) }

// Widest gives the wider decision, and the first of two equal ones.
func Widest(a, b Decision) Decision {
	if b.Wider(a) {
		return b
	}
	return a
}

// Narrowest gives the narrower decision, and the first of two equal ones.
func Narrowest(a, b Decision) Decision {
	if a.Wider(b) {
		return b
	}
	return a
}
