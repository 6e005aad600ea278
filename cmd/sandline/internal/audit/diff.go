package audit

import (
	"fmt"
	"strings"

	"sandline/policy"
	"sandline/policy/message"
)

// Widenings counts the changes that let more through.
func Widenings(d policy.Diff) (n int) {
	for _, change := range d.Changes {
		if change.Direction == "widened" {
			n++
		}
	}
	return n
}

// DiffText lays out the changes for a terminal.
func (v View) DiffText(revision string, d policy.Diff) string {
	var b strings.Builder
	for _, change := range d.Changes {
		paint := v.Style.Yellow
		switch change.Direction {
		case "widened":
			paint = v.Style.Red
		case "narrowed":
			paint = v.Style.Green
		}
		fmt.Fprintf(&b, "  %s %s\n", paint(fmt.Sprintf("%-10s", change.Direction)), v.Style.Bold(message.Escape(change.Summary)))
		if prefix := ""; change.Source.Rule != "" {
			if change.Removed {
				prefix = "removed from "
			}
			fmt.Fprintf(&b, "%s %s%s\n", indent, message.Escape(change.Source.Rule), v.place(change.Source.Location, prefix))
		}
		if w := change.Witness; w != nil {
			fmt.Fprintf(&b, "%s %s\n%s before: %s; now: %s %s\n", indent, v.Style.Blue(describe(w)),
				indent, change.Before.Text, change.After.Text, v.Style.Dim("("+w.Mode+" mode)"))
		}
		b.WriteByte('\n')
	}
	revision = message.Escape(revision)
	switch widenings := Widenings(d); {
	case widenings > 0:
		fmt.Fprintf(&b, "The boundary is wider than at %s: %s.\n", revision, count(widenings, "widening"))
	case len(d.Changes) > 0:
		fmt.Fprintf(&b, "The boundary is no wider than at %s.\n", revision)
	default:
		fmt.Fprintf(&b, "The boundary is the same as at %s.\n", revision)
	}
	return b.String()
}

type jsonChange struct {
	Direction string `json:"direction"`
	Summary   string `json:"summary"`
	Setting   string `json:"setting,omitempty"`
	jsonPlace
	Removed bool         `json:"removed,omitempty"`
	Witness *jsonWitness `json:"witness,omitempty"`
	Before  *jsonOutcome `json:"before,omitempty"`
	After   *jsonOutcome `json:"after,omitempty"`
}

type jsonOutcome struct {
	Decision  string `json:"decision"`
	Sandboxed *bool  `json:"sandboxed,omitempty"`
	Sandbox   string `json:"sandbox,omitempty"`
}

// DiffJSON gives the value that --format json prints.
func (v View) DiffJSON(revision string, d policy.Diff) any {
	changes := []jsonChange{}
	for _, c := range d.Changes {
		change := jsonChange{Direction: c.Direction, Summary: c.Summary, Setting: c.Source.Rule,
			jsonPlace: v.jsonPlace(c.Source.Location), Removed: c.Removed, Witness: witnessJSON(c.Witness)}
		if c.Witness != nil {
			outcome := func(o policy.Outcome) *jsonOutcome {
				return &jsonOutcome{o.Decision, sandboxed(c.Witness.Tool, o.Decision, o.Sandboxed), o.Sandbox}
			}
			change.Before, change.After = outcome(c.Before), outcome(c.After)
		}
		changes = append(changes, change)
	}
	return struct {
		Version  int          `json:"version"`
		Revision string       `json:"revision"`
		Widened  bool         `json:"widened"`
		Changes  []jsonChange `json:"changes"`
	}{1, revision, Widenings(d) > 0, changes}
}
