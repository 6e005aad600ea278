package audit

import (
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
		setting, outcomes := message.Escape(change.Source.Rule), ""
		switch at := change.Source.Location; {
		case setting == "":
		case change.Removed:
			setting += " " + v.Style.Dim(v.say(message.New("audit.removed-from", message.Text("place", v.line(at)))))
		default:
			setting += v.place(at)
		}
		if w := change.Witness; w != nil {
			outcomes = v.say(message.New("audit.outcomes", message.Text("before", change.Before.Text), message.Text("after", change.After.Text))) + " " + v.mode(w.Mode)
		}
		v.row(&b, paint, v.say(message.Keyed("labels", change.Direction)), v.Style.Bold(message.Escape(change.Summary)), setting, v.call(change.Witness), outcomes)
		b.WriteByte('\n')
	}
	conclusion := message.New("audit.same", message.Text("revision", revision))
	if n := Widenings(d); n > 0 {
		conclusion = message.New("audit.wider", message.Text("revision", revision), message.Number("count", n))
	} else if len(d.Changes) > 0 {
		conclusion = message.New("audit.no-wider", message.Text("revision", revision))
	}
	return b.String() + v.say(conclusion) + "\n"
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
