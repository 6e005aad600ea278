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

// nextStep names the one command that does the most about the findings.
func (r *Report) nextStep() message.Message {
	if len(r.Findings) == 0 {
		return message.Message{}
	}
	loudest := slices.MaxFunc(r.Findings, func(a, b Finding) int { return Loudness(a.Severity) - Loudness(b.Severity) })
	wantsSandbox := func(f Finding) bool {
		return f.Project == r.Dir && f.Severity == loudest.Severity && slices.ContainsFunc(f.Fixes, func(fix Fix) bool { return fix.ID == "turn-on-sandbox" })
	}
	switch {
	case r.Command != "" && slices.ContainsFunc(r.Findings, Finding.hasSafeFix):
		return message.New("findinglist.next-fix", message.Text("command", r.Command))
	case r.Projects == 1 && slices.ContainsFunc(r.Findings, wantsSandbox):
		return message.New("findinglist.next-init")
	}
	return message.New("findinglist.next-page", message.Text("check", loudest.Check))
}
