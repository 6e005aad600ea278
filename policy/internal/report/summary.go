package report

import (
	"slices"

	doc "sandline/policy/internal/document"
	"sandline/policy/message"
)

func (p page) writeSummary() {
	p.out.Paragraph(p.line(message.New("report.intro")))
	p.writeHeadline()
	p.out.Heading(2, p.say(message.New("report.glance")))
	mode := message.New("report.starts-in", message.Code("mode", p.Mode))
	if p.ModeIsImplicit {
		mode = message.New("report.starts-in-auto")
	}
	p.out.Paragraph(p.line(message.Join(mode, message.New("report.glance-intro"))))
	answerTitle, routeTitle := p.say(message.New("report.answer")), p.say(message.New("report.by-way-of"))
	p.out.Table([]string{p.say(message.New("report.question")), answerTitle, routeTitle}, each(p.Summary, func(a answer) []doc.Line {
		return []doc.Line{doc.Text(a.Question), p.answerBadge(a),
			doc.Stack(doc.Join(" ", doc.Text(p.route(a.Route)), place(a.Source)), p.line(a.condition).Quiet(), doc.Quiet(a.Release))}
	}))
	if len(p.Never) > 0 {
		p.out.Table([]string{p.say(message.New("report.never")), answerTitle, routeTitle}, each(p.Never, p.neverRow))
	}
	if len(p.unconfined()) > 0 && !p.Inside {
		p.out.Paragraph(p.line(message.New("report.outsiders-unbound")).Strong())
	}
}

// remark gives a message in brackets, or nothing.
func (p page) remark(m message.Message) doc.Line {
	if m.IsZero() {
		return nil
	}
	return p.line(message.New("report.remark", message.Part("text", m)))
}

func (p page) neverRow(n never) []doc.Line {
	badge := p.wayBadge(n.Status, n.way)
	route := doc.Stack(doc.Join(" ", doc.Text(p.route(n.Route)), doc.Code(n.GitCopy)), p.line(n.condition).Quiet())
	switch {
	case n.NamedBy != nil && n.Status == unknown:
		badge, route = doc.Badge(doc.Danger, p.say(message.New("report.not-assured"))), doc.Join(" ", p.line(message.New("report.named-by")), place(n.NamedBy))
	case n.Strict && n.Status == unknown:
		badge, route = doc.Badge(doc.Danger, p.say(message.New("report.not-assured"))), p.line(message.New("report.strict-doubt"))
	}
	return []doc.Line{doc.Join(" ", doc.Text(p.action(n.Action)), doc.Code(n.Target), place(n.Source)), badge, route}
}

// unconfined lists what runs with all of the user's rights.
func (p page) unconfined() []outsider {
	return slices.DeleteFunc(slices.Clone(p.Outside), func(o outsider) bool { return o.Confined })
}

func (p page) callout(tone doc.Tone, lead message.Message, rest ...doc.Line) {
	p.out.Callout(tone, doc.Join(" ", append([]doc.Line{p.line(lead).Strong()}, rest...)...))
}

// writeHeadline is green only if nothing is open, runs outside or was left unread.
func (p page) writeHeadline() {
	for _, f := range p.Files {
		if !f.Loaded {
			p.callout(doc.Danger, message.New("report.file-broken"), doc.Code(f.Path))
		}
	}
	switch box := p.Sandbox; {
	case !box.On:
		p.callout(doc.Danger, message.New("report.no-sandbox"), p.line(message.New("report.no-sandbox-detail")))
	case box.Retry == "open" && box.RetryWay.gated():
		p.callout(doc.Danger, message.New("report.retry-gated"), p.line(message.New("report.retry-gated-detail", message.Part("condition", box.RetryWay.condition))))
	case box.Retry == "open":
		p.callout(doc.Danger, message.New("report.retry-open"), p.line(message.New("report.retry-open-detail")))
	default:
		p.writeSandboxedHeadline()
	}
	for _, note := range p.Notes {
		p.out.Callout(doc.Caution, doc.Prose(note))
	}
	if len(p.Unread) > 0 {
		p.callout(doc.Caution, message.New("report.unread"), each(p.Unread, doc.Prose)...)
	}
}

func (p page) writeSandboxedHeadline() {
	tone, lead, findings, outsiders := doc.Good, message.New("report.sandboxed"), message.New("report.no-findings"), message.Message{}
	if p.Inside {
		lead = message.New("report.all-inside")
	}
	var retry message.Message
	if p.Sandbox.Retry == "classifier" {
		tone, retry = doc.Caution, message.New("report.retry-by-model")
	}
	if loud := len(slices.DeleteFunc(slices.Clone(p.Findings), func(f finding) bool { return f.Severity == "info" })); loud > 0 {
		tone, findings = doc.Caution, message.New("report.open-findings", message.Number("count", loud))
	}
	if count := len(p.unconfined()); count > 0 {
		if tone, outsiders = doc.Caution, message.New("report.outsider-count", message.Number("count", count)); p.Inside {
			outsiders = message.New("report.service-count", message.Number("count", count))
		}
	}
	if len(p.Unread) > 0 {
		tone = doc.Caution
	}
	p.callout(tone, lead, p.line(message.Join(retry, outsiders, findings)))
}
