package report

import (
	doc "sandline/policy/internal/document"
	"sandline/policy/message"
)

func (p page) writeFindings() {
	p.out.Heading(2, p.say(message.New("report.findings")))
	if p.Inside {
		p.out.Paragraph(p.line(message.New("report.findings-inside")))
	}
	p.out.Heading(3, p.say(message.New("report.open")))
	if len(p.Findings) == 0 {
		p.out.Paragraph(p.line(message.New("report.none")))
	} else {
		p.out.List(p.findingLines(p.Findings))
	}
	if len(p.Accepted) > 0 {
		p.out.Heading(3, p.say(message.New("report.accepted")))
		p.out.List(p.findingLines(p.Accepted))
	}
}

// mostAlike is how many findings of one cause are each given in full.
const mostAlike = 3

// findingLines gives a long run of findings with one cause as its first, and the places of the rest.
func (p page) findingLines(all []finding) (lines []doc.Line) {
	type kind struct{ check, severity, cause, reason string }
	kindOf := func(f finding) kind { return kind{f.Check, f.Severity, f.cause, f.Reason} }
	alike := map[kind][]finding{}
	for _, f := range all {
		if f.cause != "" {
			alike[kindOf(f)] = append(alike[kindOf(f)], f)
		}
	}
	folded := map[kind]bool{}
	for _, f := range all {
		switch run := alike[kindOf(f)]; {
		case len(run) <= mostAlike:
			lines = append(lines, p.findingLine(f))
		case !folded[kindOf(f)]:
			folded[kindOf(f)] = true
			rest := each(run[1:], func(other finding) doc.Line {
				if other.Value == f.Value || other.Value == "" {
					return place(other.Source)
				}
				return doc.Join(" ", doc.Code(other.Value), place(other.Source))
			})
			more := p.line(message.New("findinglist.more", message.Number("count", len(rest))))
			lines = append(lines, doc.Join(" ", doc.Join(" · ", p.findingLine(f), more), doc.Join(", ", rest...)))
		}
	}
	return lines
}

func (p page) findingLine(f finding) doc.Line {
	line := doc.Join(" ", p.severity(f.Severity), f.detail, doc.Join(" · ", doc.Quiet(f.Check), place(f.Source)))
	if f.Reason == "" {
		return line
	}
	return doc.Join(" ", line, doc.Strong(p.say(message.New("report.accepted-because"))), doc.Text(f.Reason))
}
