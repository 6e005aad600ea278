package report

import (
	"fmt"
	"slices"
	"strings"

	doc "sandline/policy/internal/document"
	"sandline/policy/message"
)

// page lays the facts out for people.
type page struct {
	*facts
	language
	out doc.Writer
}

func (p page) write() {
	p.out.Heading(1, p.title())
	p.out.Paragraph(doc.Join(" · ", doc.Code(p.Project), doc.Text(p.osName()),
		p.line(message.New("report.mode", message.Code("mode", p.Mode)))))
	p.writeSummary()
	p.writeBoundary()
	p.writeFindings()
	p.writeAccess()
	p.writeModes()
	p.writeLayers()
	p.writeFiles()
	p.out.Heading(2, p.say(message.New("report.limits")))
	p.out.List(each(p.Limits, doc.Prose))
}

func (p page) osName() string {
	switch p.OS {
	case "macos":
		return "macOS"
	case "windows":
		return "Windows"
	}
	return "Linux"
}

func (p page) badge(status string) doc.Line {
	if status == "" {
		return nil
	}
	return doc.Badge(p.status(status))
}

// grantBadge is badge for access that is no alarm in itself.
func (p page) grantBadge(status string) doc.Line {
	if _, text := p.status(status); status == "open" {
		return doc.Badge(doc.Granted, text)
	}
	return p.badge(status)
}

func (p page) answerBadge(a answer) doc.Line {
	if strings.HasSuffix(a.ID, "-project") {
		return p.grantBadge(a.Status)
	}
	return p.badge(a.Status)
}

func place(s *source) doc.Line {
	if s == nil {
		return nil
	}
	return doc.Quiet(fmt.Sprintf("%s:%d", s.File, s.Line))
}

func (p page) origin(s *source) doc.Line {
	if s == nil {
		return doc.Quiet(p.say(message.New("report.default")))
	}
	return place(s)
}

func (p page) writeSummary() {
	p.out.Paragraph(p.line(message.New("report.intro")))
	p.writeHeadline()
	p.out.Heading(2, p.say(message.New("report.glance")))
	p.out.Paragraph(p.line(message.New("report.glance-intro")))
	p.out.Table([]string{p.say(message.New("report.question")), p.say(message.New("report.answer")), p.say(message.New("report.by-way-of"))},
		each(p.Summary, func(a answer) []doc.Line {
			return []doc.Line{doc.Text(a.Question), p.answerBadge(a), doc.Join(" ", doc.Text(p.route(a.Route)), place(a.Source))}
		}))
	if len(p.Never) > 0 {
		p.out.Table([]string{p.say(message.New("report.never")), p.say(message.New("report.answer")), p.say(message.New("report.source"))},
			each(p.Never, func(n never) []doc.Line {
				return []doc.Line{doc.Join(" ", doc.Text(p.action(n.Action)), doc.Code(n.Target)), p.badge(n.Status), place(n.Source)}
			}))
	}
	for _, n := range p.Never {
		if n.GitCopy != "" {
			p.out.Paragraph(doc.Join(" ", doc.Strong(p.say(message.New("report.git-copy"))), doc.Code(n.GitCopy)))
		}
	}
	if len(p.Outside) > 0 {
		p.out.Paragraph(doc.Strong(p.say(message.New("report.outsiders-unbound"))))
	}
}

func (p page) writeHeadline() {
	callout := func(tone doc.Tone, lead, rest string) {
		p.out.Callout(tone, doc.Join(" ", doc.Strong(lead), doc.Prose(rest)))
	}
	for _, f := range p.Files {
		if !f.Loaded {
			p.out.Callout(doc.Danger, doc.Join(" ", doc.Strong(p.say(message.New("report.file-broken"))), doc.Code(f.Path)))
		}
	}
	switch {
	case !p.Sandbox.On:
		callout(doc.Danger, p.say(message.New("report.no-sandbox")),
			p.say(message.New("report.no-sandbox-detail")))
	case p.Sandbox.Retry == "open":
		callout(doc.Danger, p.say(message.New("report.retry-open")),
			p.say(message.New("report.retry-open-detail")))
	default:
		tone, findings := doc.Good, p.say(message.New("report.no-findings"))
		if loud := len(slices.DeleteFunc(slices.Clone(p.Findings), func(f finding) bool { return f.Severity == "info" })); loud > 0 {
			tone, findings = doc.Caution, p.say(message.New("report.open-findings", message.Number("count", loud)))
		}
		callout(tone, p.say(message.New("report.sandboxed")), findings)
	}
}

func (p page) writeBoundary() {
	p.out.Heading(2, p.say(message.New("report.the-boundary")))
	p.out.Figure(p.diagram())
	p.out.Heading(3, p.say(message.New("report.inside-the-sandbox")))
	if p.Sandbox.On {
		p.out.List(p.insideItems())
	} else {
		p.out.Paragraph(doc.Join(" ", p.line(message.New("report.inside-nothing")), place(p.Sandbox.Source)))
	}
	p.out.Heading(3, p.say(message.New("report.outside-the-sandbox")))
	p.out.List(p.outsideItems())
}

func (p page) insideItems() []doc.Line {
	items := []doc.Line{doc.Join(" ", p.line(message.New("report.inside-commands")), place(p.Sandbox.Source))}
	if p.Sandbox.FailsOpen {
		items = append(items, doc.Strong(p.say(message.New("report.fails-open"))))
	}
	for _, e := range p.Sandbox.Loosened {
		items = append(items, doc.Join(" ", p.line(message.New("report.loosened-by")), doc.Code(e.Subjects[0]), place(e.Source)))
	}
	return items
}

func (p page) outsideItems() []doc.Line {
	items := []doc.Line{p.line(message.New("report.outside-tools"))}
	if p.Sandbox.On {
		items = append(items, doc.Join(" ", p.line(message.New("report.outside-retry")), p.badge(p.Sandbox.Retry)))
	} else {
		items = append(items, p.line(message.New("report.outside-commands")))
	}
	for _, e := range p.Sandbox.Excluded {
		items = append(items, doc.Join(" ", p.line(message.New("report.excluded-command")), doc.Code(e.Subjects[0]), place(e.Source)))
	}
	for _, o := range p.Outside {
		item := doc.Join(" ", doc.Text(p.outsiderKind(o.Kind)), doc.Join(": ", doc.Code(o.Name), doc.Code(o.Runs)))
		if o.NeedsApproval {
			item = doc.Join(" ", item, p.line(message.New("report.after-approval")))
		}
		items = append(items, doc.Join(" ", item, place(o.Source)))
	}
	return items
}

func (p page) writeFindings() {
	item := func(f finding) doc.Line {
		line := doc.Join(" ", p.severity(f.Severity), f.detail, doc.Join(" · ", doc.Quiet(f.Check), place(f.Source)))
		if f.Reason == "" {
			return line
		}
		return doc.Join(" ", line, doc.Strong(p.say(message.New("report.accepted-because"))), doc.Text(f.Reason))
	}
	p.out.Heading(2, p.say(message.New("report.findings")))
	p.out.Heading(3, p.say(message.New("report.open")))
	if len(p.Findings) == 0 {
		p.out.Paragraph(p.line(message.New("report.none")))
	} else {
		p.out.List(each(p.Findings, item))
	}
	if len(p.Accepted) > 0 {
		p.out.Heading(3, p.say(message.New("report.accepted")))
		p.out.List(each(p.Accepted, item))
	}
}

func (p page) writeFiles() {
	p.out.Heading(2, p.say(message.New("report.files-read")))
	if len(p.Files) == 0 {
		p.out.Paragraph(p.line(message.New("report.no-files")))
		return
	}
	p.out.Table([]string{p.say(message.New("report.file")), p.say(message.New("report.state")), p.say(message.New("report.set-by"))}, each(p.Files, func(f file) []doc.Line {
		state := doc.Badge(doc.Neutral, p.say(message.New("report.in-force")))
		if !f.Loaded {
			state = doc.Badge(doc.Danger, p.say(message.New("report.broken")))
		}
		return []doc.Line{doc.Code(f.Path), state, doc.Text(p.scope(f.Scope))}
	}))
}
