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

// Baseline says what today's boundary was compared with: a revision or, if that is empty, itself
// under a managed policy.
type Baseline struct {
	Revision, Managed string
	// Projects counts the projects compared.
	Projects int
}

// DiffText lays out the changes for a terminal.
func (v View) DiffText(with Baseline, d policy.Diff) string {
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
		case change.Ignored:
			setting += " " + v.Style.Dim(v.say(message.New("audit.ignored-at", message.Text("place", v.line(at)))))
		default:
			setting += v.place(at)
		}
		if w := change.Witness; w != nil {
			outcomes = v.say(message.New("audit.outcomes", message.Text("before", change.Before.Text), message.Text("after", change.After.Text))) + " "
			if change.Release == "" {
				outcomes += v.mode(w.Mode)
			} else {
				outcomes += v.Style.Dim(v.say(message.New("audit.mode-and-release", message.Text("mode", w.Mode), message.Text("release", change.Release))))
			}
		}
		v.row(&b, paint, v.say(message.Keyed("labels", change.Direction)), v.Style.Bold(message.Escape(change.Summary)), setting, message.Escape(change.Condition), v.call(change.Witness), outcomes, v.projects(change, with))
		b.WriteByte('\n')
	}
	if v.writeUnread(&b, d.Unread); len(d.Unread) > 0 {
		b.WriteByte('\n')
	}
	conclusion := []message.Message{with.conclusion(d)}
	if len(d.Unread) > 0 {
		conclusion = append(conclusion, message.New("audit.not-compared"))
	}
	if with.Projects > 1 {
		conclusion = append(conclusion, message.New("audit.project-count", message.Number("count", with.Projects)))
	}
	fmt.Fprintln(&b, v.say(message.Join(conclusion...)))
	for _, note := range d.Notes {
		fmt.Fprintln(&b, message.Escape(note))
	}
	return b.String()
}

func (v View) projects(change policy.Change, with Baseline) string {
	switch {
	case with.Projects > 1 && len(change.Projects()) == with.Projects:
		return v.Style.Dim(v.say(message.New("audit.in-all-projects")))
	case change.PlaceShowsProject(v.Dir) && (with.Managed == "" || with.Projects == 1 || len(change.Projects()) == 1):
		return ""
	}
	names := message.Each(change.Projects(), func(dir string) message.Message { return message.Verbatim(v.short(dir)) })
	return v.Style.Dim(v.say(message.New("audit.in-projects", message.ShortList("projects", names))))
}

func (with Baseline) conclusion(d policy.Diff) message.Message {
	switch n := Widenings(d); {
	case with.Managed != "" && n > 0:
		return message.New("audit.wider-under", message.Text("file", with.Managed), message.Number("count", n))
	case with.Managed != "" && len(d.Changes) > 0:
		return message.New("audit.no-wider-under", message.Text("file", with.Managed))
	case n > 0:
		return message.New("audit.wider", message.Text("revision", with.Revision), message.Number("count", n))
	case len(d.Changes) > 0:
		return message.New("audit.no-wider", message.Text("revision", with.Revision))
	case len(d.Unread) > 0:
		return message.New("audit.same-as-read")
	case with.Managed != "":
		return message.New("audit.same-under", message.Text("file", with.Managed))
	}
	return message.New("audit.same", message.Text("revision", with.Revision))
}

type jsonChange struct {
	Direction string `json:"direction"`
	Summary   string `json:"summary"`
	Setting   string `json:"setting,omitempty"`
	jsonPlace
	Removed bool `json:"removed,omitempty"`
	Ignored bool `json:"ignored,omitempty"`
	jsonWay
	Release  string       `json:"release,omitempty"`
	Projects []string     `json:"projects"`
	Witness  *jsonWitness `json:"witness,omitempty"`
	Before   *jsonOutcome `json:"before,omitempty"`
	After    *jsonOutcome `json:"after,omitempty"`
}

type jsonOutcome struct {
	Decision  string `json:"decision"`
	Sandboxed *bool  `json:"sandboxed,omitempty"`
	Sandbox   string `json:"sandbox,omitempty"`
}

// DiffJSON gives the value that --format json prints.
func (v View) DiffJSON(with Baseline, d policy.Diff) any {
	changes := []jsonChange{}
	for _, c := range d.Changes {
		change := jsonChange{Direction: c.Direction, Summary: c.Summary, Setting: c.Source.Rule,
			jsonPlace: v.jsonPlace(c.Source.Location), Removed: c.Removed, Ignored: c.Ignored, jsonWay: wayJSON(c.Way), Release: c.Release, Witness: witnessJSON(c.Witness)}
		for _, dir := range c.Projects() {
			change.Projects = append(change.Projects, v.relative(dir))
		}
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
		Managed  string       `json:"managed,omitempty"`
		Unread   []jsonUnread `json:"unread"`
		Notes    []string     `json:"notes,omitempty"`
	}{1, with.Revision, Widenings(d) > 0, changes, with.Managed, v.unreadJSON(d.Unread), d.Notes}
}
