package report

import (
	"slices"

	doc "sandline/policy/internal/document"
	"sandline/policy/message"
)

func (p page) writeAccess() {
	commands := p.say(message.New("report.commands-inside"))
	if !p.Sandbox.On {
		commands = p.say(message.New("report.commands-unconfined"))
	}
	fileTools := p.say(message.New("report.file-tools"))
	p.out.Heading(2, p.say(message.New("report.reading")))
	if p.Inside {
		p.out.Paragraph(p.line(message.New("report.tools-inside")))
	}
	p.entryTable(commands, p.Read.Commands, p.limitBadge)
	p.entryTable(fileTools, p.Read.Tools, p.grantBadge)
	if p.Sandbox.On {
		rest := entry{Description: p.say(message.New("report.other-variables")), Status: "open"}
		if p.Inside {
			rest.Description = p.say(message.New("secrets.report-others"))
		}
		p.entryTable(p.say(message.New("report.variables")), append(slices.Concat(p.Sandbox.Hidden, p.Sandbox.Secrets), rest), p.limitBadge)
	}
	p.out.Heading(2, p.say(message.New("report.writing")))
	p.entryTable(commands, p.Write.Commands, p.limitBadge)
	p.entryTable(fileTools, p.Write.Tools, p.grantBadge)
	p.out.Heading(2, p.say(message.New("report.connecting")))
	p.entryTable(commands, p.Connect.Commands, p.limitBadge)
	p.entryTable(p.say(message.New("report.web-tools")), p.Connect.Tools, p.grantBadge)
	p.out.Heading(2, p.say(message.New("report.running")))
	p.out.Paragraph(p.line(message.New("report.running-intro")))
	p.entryTable(p.say(message.New("report.commands-and-tools")), p.Run, p.grantBadge)
}

// limitBadge is for what a command may do once it runs, where "no prompt" would mislead.
func (p page) limitBadge(status string) doc.Line {
	if status == "open" {
		return doc.Badge(doc.Granted, p.say(message.New("report.allowed")))
	}
	return p.badge(status)
}

func (p page) entryTable(title string, entries []entry, badge func(status string) doc.Line) {
	p.out.Table([]string{title, p.say(message.New("report.access")), p.say(message.New("report.source"))}, each(entries, func(e entry) []doc.Line {
		subjects := doc.Join(" ", each(e.Subjects, doc.Code)...)
		return []doc.Line{doc.Join(": ", doc.Text(e.Description), subjects), badge(e.Status), p.origin(e.Source)}
	}))
}

func (p page) writeModes() {
	p.out.Heading(2, p.say(message.New("report.modes")))
	p.out.Paragraph(p.line(message.New("report.modes-intro")))
	head := append([]string{p.say(message.New("report.question"))}, each(p.Modes, func(m mode) string { return m.Name })...)
	var rows [][]doc.Line
	for i, a := range p.Summary {
		rows = append(rows, append([]doc.Line{doc.Text(a.Question)}, each(p.Modes, func(m mode) doc.Line {
			if m.Disabled {
				return doc.Quiet(p.say(message.New("report.disabled")))
			}
			return p.answerBadge(m.Answers[i])
		})...))
	}
	p.out.Table(head, rows)
	p.out.List(each(p.Modes, func(m mode) doc.Line { return doc.Join(" ", doc.Code(m.Name), doc.Text(m.Description)) }))
}

func (p page) writeLayers() {
	p.out.Heading(2, p.say(message.New("report.layers")))
	p.out.Paragraph(p.line(message.New("report.layers-intro")))
	no := doc.Quiet(p.say(message.New("report.not-covered")))
	head := []string{p.say(message.New("report.action")), p.say(message.New("report.sandbox")), p.say(message.New("report.permission-rules")), p.say(message.New("report.hooks"))}
	p.out.Table(head, each(p.Layers, func(l layers) []doc.Line {
		row := []doc.Line{doc.Text(l.Actor), no, no, no}
		if l.Sandbox {
			row[1] = doc.Badge(doc.Good, p.say(message.New("report.covered")))
		}
		if l.Gated {
			row[2] = p.line(message.New("report.rule-count", message.Number("count", l.Rules)))
			row[3] = p.line(message.New("report.hook-count", message.Number("count", l.Hooks)))
		}
		return row
	}))
}
