package report

import (
	"slices"

	"sandline/policy/message"
)

// Loudness orders the severities.
func Loudness(severity string) int {
	return slices.Index([]string{"info", "warning", "error"}, severity)
}

func (f Finding) hasSafeFix() bool {
	return slices.ContainsFunc(f.Fixes, func(fix Fix) bool { return fix.Safe })
}

func (r *Report) summary() message.Message {
	counts, fixable := map[string]int{}, 0
	for _, f := range r.Findings {
		counts[f.Severity]++
		if f.hasSafeFix() {
			fixable++
		}
	}
	line := message.New("findinglist.none")
	if len(r.Findings) > 0 {
		line = message.New("findinglist.counts", message.Number("errors", counts["error"]), message.Number("warnings", counts["warning"]), message.Number("info", counts["info"]))
	} else if len(r.Unread) > 0 {
		line = message.New("findinglist.none-in-read")
	}
	if r.Projects > 1 {
		line = message.New("findinglist.in-projects", message.Part("line", line), message.Number("count", r.Projects))
	}
	if len(r.Unread) > 0 {
		line = message.New("findinglist.and-unread", message.Part("line", line), message.Number("count", len(r.Unread)))
	}
	if len(r.Accepted) > 0 {
		line = message.New("findinglist.and-accepted", message.Part("line", line), message.Number("count", len(r.Accepted)))
	}
	if fixable > 0 {
		line = message.New("findinglist.and-fixable", message.Part("line", line), message.Number("count", fixable))
	}
	return message.New("findinglist.summary", message.Part("line", line))
}

// nextStep says how to mend the worst finding.
func (r *Report) nextStep() message.Message {
	if len(r.Findings) == 0 {
		return message.Message{}
	}
	worst := slices.MinFunc(r.Findings, worstFirst)
	place := position(r.Dir, worst.Location)
	switch {
	case r.Command != "" && worst.hasSafeFix():
		return message.New("findinglist.next-fix", message.Text("command", r.Command))
	case len(worst.Fixes) == 0:
		return message.New("findinglist.next-page", message.Text("place", place), message.Text("check", worst.Check))
	case r.Projects == 1 && worst.Project == r.Dir && worst.Fixes[0].ID == "turn-on-sandbox":
		return message.New("findinglist.next-init")
	}
	return message.New("findinglist.next-edit", message.Text("place", place), message.Text("title", worst.Fixes[0].Title), message.Text("check", worst.Check))
}
