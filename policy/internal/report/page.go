package report

import (
	"fmt"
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
	if p.Period != nil {
		p.writePeriod()
	}
	p.out.Heading(1, p.title())
	p.out.Paragraph(doc.Join(" · ", doc.Code(p.Project), doc.Text(p.osName()),
		p.line(message.New("report.mode", message.Code("mode", p.Mode)))))
	p.writeProvenance()
	p.writeSummary()
	p.writeBoundary()
	p.writeFindings()
	p.writeAccess()
	p.writeExtensions()
	p.writeModes()
	p.writeLayers()
	p.writeFiles()
	p.out.Heading(2, p.say(message.New("report.limits")))
	p.out.List(each(p.Limits, doc.Prose))
}

// writeProvenance says what the report was made from, so that a printed copy can be checked later.
func (p page) writeProvenance() {
	parts := []doc.Line{doc.Text("Claude Code " + p.ClaudeCode)}
	if p.Sandline != "" {
		parts = append(parts, doc.Text("sandline "+p.Sandline))
	}
	if p.Commit != "" {
		parts = append(parts, p.line(message.New("report.commit", message.Code("commit", p.Commit[:12]))))
	}
	p.out.Paragraph(doc.Join(" · ", append(parts, doc.Text(p.Date))...).Quiet())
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

// wayBadge is badge for a route that may need a skill to be approved or typed first.
func (p page) wayBadge(status string, w way) doc.Line {
	if status == "open" && w.gated() {
		return doc.Badge(doc.Danger, p.say(message.New("report.with-a-skill")))
	}
	return p.badge(status)
}

func (p page) answerBadge(a answer) doc.Line {
	if strings.HasSuffix(a.ID, "-project") && !a.gated() {
		return p.grantBadge(a.Status)
	}
	return p.wayBadge(a.Status, a.way)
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

func (p page) writeFiles() {
	p.out.Heading(2, p.say(message.New("report.files-read")))
	if len(p.Files) == 0 {
		p.out.Paragraph(p.line(message.New("report.no-files")))
	} else {
		p.writeFileTable()
	}
	if len(p.OtherFiles) > 0 {
		p.out.Paragraph(p.line(message.New("report.other-files", message.Number("count", len(p.OtherFiles)))))
	}
}

func (p page) writeFileTable() {
	p.out.Table([]string{p.say(message.New("report.file")), p.say(message.New("report.state")), p.say(message.New("report.set-by"))}, each(p.Files, func(f file) []doc.Line {
		state := doc.Badge(doc.Neutral, p.say(message.New("report.in-force")))
		if !f.Loaded {
			state = doc.Badge(doc.Danger, p.say(message.New("report.broken")))
		}
		return []doc.Line{doc.Code(f.Path), state, doc.Text(p.scope(f.Scope))}
	}))
}
