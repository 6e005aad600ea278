package report

import (
	doc "sandline/policy/internal/document"
	"sandline/policy/message"
)

func (p page) writeBoundary() {
	p.out.Heading(2, p.say(message.New("report.the-boundary")))
	p.out.Figure(p.diagram())
	p.out.Heading(3, p.say(message.New("report.inside-the-sandbox")))
	if items := p.insideItems(); len(items) > 0 {
		p.out.List(items)
	} else {
		p.out.Paragraph(doc.Join(" ", p.line(message.New("report.inside-nothing")), place(p.Sandbox.Source)))
	}
	if items := p.outsideItems(); len(items) > 0 {
		if p.Inside {
			p.out.Heading(3, p.say(message.New("report.services")))
			p.out.Paragraph(p.line(message.New("report.services-intro")))
		} else {
			p.out.Heading(3, p.say(message.New("report.outside-the-sandbox")))
		}
		p.out.List(items)
	}
}

func (p page) insideItems() (items []doc.Line) {
	if p.Inside {
		items = append(items, p.line(message.New("report.inside-everything")))
	} else if p.Sandbox.On {
		items = append(items, doc.Join(" ", p.line(message.New("report.inside-commands")), place(p.Sandbox.Source)))
	}
	if p.Sandbox.FailsOpen {
		items = append(items, p.line(message.New("report.fails-open")).Strong())
	}
	for _, e := range p.Sandbox.Loosened {
		items = append(items, doc.Join(" ", p.line(message.New("report.loosened-by")), doc.Code(e.Subjects[0]), place(e.Source)))
	}
	for _, o := range p.Outside {
		if o.Confined {
			items = append(items, p.outsiderItem(o))
		}
	}
	return items
}

func (p page) outsideItems() (items []doc.Line) {
	switch box := p.Sandbox; {
	case p.Inside:
	case box.On:
		items = append(items, p.line(message.New("report.outside-tools")),
			doc.Join(" ", p.line(message.New("report.outside-retry")), p.wayBadge(box.Retry, box.RetryWay), p.remark(box.RetryWay.condition)))
	default:
		items = append(items, p.line(message.New("report.outside-tools")), p.line(message.New("report.outside-commands")))
	}
	for _, e := range p.Sandbox.Excluded {
		items = append(items, doc.Join(" ", p.line(message.New("report.excluded-command")), doc.Code(e.Subjects[0]), place(e.Source)))
	}
	return append(items, each(p.unconfined(), p.outsiderItem)...)
}

func (p page) outsiderItem(o outsider) doc.Line {
	item := doc.Join(" ", doc.Text(p.outsiderKind(o.Kind)), doc.Join(": ", doc.Code(o.Name), doc.Code(o.Runs)), p.remark(o.condition))
	if o.NeedsApproval {
		item = doc.Join(" ", item, p.line(message.New("report.after-approval")))
	}
	return doc.Join(" ", item, place(o.Source))
}

func (p page) writeExtensions() {
	if len(p.Extensions) == 0 {
		return
	}
	p.out.Heading(2, p.say(message.New("report.extensions")))
	p.out.Paragraph(p.line(message.New("report.extensions-intro")))
	part := func(label message.Message, texts ...string) doc.Line {
		if len(texts) == 0 || texts[0] == "" {
			return nil
		}
		return doc.Join(" ", append([]doc.Line{p.line(label).Quiet()}, each(texts, doc.Code)...)...)
	}
	head := []string{p.say(message.New("report.what-it-adds")), p.say(message.New("report.takes")), p.say(message.New("report.source"))}
	p.out.Table(head, each(p.Extensions, func(e extension) []doc.Line {
		adds := doc.Stack(part(message.New("report.allows"), e.Allows...), part(message.New("report.in-mode"), e.Mode),
			part(message.New("report.runs"), e.Runs...), part(message.New("report.reads"), e.Reads...))
		return []doc.Line{doc.Stack(doc.Join(" ", p.line(p.extensionKind(e.Kind)), doc.Strong(e.Name)), adds), p.gate(e.Takes), place(e.Source)}
	}))
}
