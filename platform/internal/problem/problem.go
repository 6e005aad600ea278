// Package problem describes what keeps a sandbox from starting or holding. Each
// problem has its English words, and the facts from which a caller can word it anew.
package problem

import "strings"

// Problem has the fields of platform.Problem.
type Problem struct {
	ID, Message, Remedy string
	Facts               Facts
}

// Facts has the fields of platform.Facts.
type Facts struct {
	Cause, Advice         string
	Path, Detail, Command string
}

func (p *Problem) Error() string { return p.Message }

// New words a problem.
func New(facts Facts) *Problem {
	fill := strings.NewReplacer("{path}", facts.Path, "{detail}", facts.Detail, "{command}", facts.Command).Replace
	cause := causes()[facts.Cause]
	return &Problem{cause.id, fill(cause.text), fill(advice()[facts.Advice]), facts}
}
