package report

import (
	"slices"
	"strconv"

	doc "sandline/policy/internal/document"
	"sandline/policy/internal/history"
	"sandline/policy/message"
)

// mostListed keeps the period to one printed page. The JSON form has every item.
const mostListed = 4

func (p page) writePeriod() {
	d := p.Period
	p.out.Heading(1, p.say(message.New("period.title")))
	p.out.Paragraph(doc.Join(" · ", doc.Code(p.Project), p.line(message.New("period.span", message.Text("since", d.time(d.Since)), message.Text("until", d.time(d.Until))))))
	releases := each(d.Releases, func(release string) string { return "Claude Code " + release })
	p.out.Paragraph(doc.Join(" · ", each(slices.Concat(firstOf(d.People), firstOf(releases), []string{"sandline " + p.Sandline}), doc.Text)...).Quiet())
	p.out.Paragraph(p.line(message.New("period.intro")))
	p.writePeriodHeadline()
	p.writeExposures()
	p.writeUnconfined()
	p.writeActivity()
	p.writeRecordCheck()
	p.out.NewPage()
}

func firstOf[T any](items []T) []T { return items[:min(len(items), mostListed)] }

func (p page) andMore(all int) doc.Line {
	if all <= mostListed {
		return nil
	}
	return p.line(message.New("history.more", message.Number("count", all-mostListed))).Quiet()
}

// writePeriodHeadline is green only if every session was confined, every target kept, and all was read.
func (p page) writePeriodHeadline() {
	d, tone := p.Period, doc.Good
	var rest []message.Message
	if len(d.Record.Damage) > 0 {
		tone, rest = doc.Danger, append(rest, message.New("period.changed"))
	} else if len(d.NotRead) > 0 {
		tone, rest = doc.Caution, append(rest, message.New("sessions.not-whole"))
	} else if d.Confined == 0 {
		tone = doc.Neutral
	}
	open := slices.DeleteFunc(slices.Clone(d.Never), func(e exposure) bool { return e.Reachable != string(history.Yes) })
	if len(open) > 0 {
		rest = append(rest, message.New("period.reachable", message.Number("count", len(open))))
	}
	if len(open)+len(d.Unconfined) > 0 {
		tone = doc.Danger
	}
	p.callout(tone, d.headline, p.line(message.Join(rest...)))
}

func (p page) writeExposures() {
	p.out.Heading(2, p.say(message.New("period.targets")))
	if len(p.Period.Never) == 0 {
		p.out.Paragraph(p.line(message.New("period.no-targets")))
		return
	}
	head := []string{p.say(message.New("period.forbidden")), p.say(message.New("period.could-reach")), p.say(message.New("period.evidence")), p.say(message.New("period.named"))}
	p.out.Table(head, each(p.Period.Never, func(e exposure) []doc.Line {
		badge := doc.Badge(doc.Caution, p.say(message.New("report.unknown")))
		switch history.Answer(e.Reachable) {
		case history.Yes:
			badge = doc.Badge(doc.Danger, p.say(message.New("period.yes")))
		case history.No:
			badge = doc.Badge(doc.Good, p.say(message.New("period.no")))
		case history.Unknown:
		}
		evidence := each(e.Reasons, doc.Text)
		if e.NamedUnconfined > 0 {
			evidence = append(evidence, p.line(message.New("period.named-unconfined", message.Number("count", e.NamedUnconfined),
				message.Text("time", p.Period.time(e.LatestAt)), message.Code("call", e.Latest))).Strong())
		}
		return []doc.Line{doc.Join(" ", doc.Text(p.action(e.Action)), doc.Code(e.Target)), badge, doc.Stack(evidence...), doc.Text(strconv.Itoa(e.Named))}
	}))
}

func (p page) writeUnconfined() {
	d := p.Period
	if len(d.Unconfined) == 0 {
		return
	}
	p.out.Heading(2, p.say(message.New("period.unconfined")))
	head := []string{p.say(message.New("period.started")), p.say(message.New("period.folder")), p.say(message.New("period.calls")), p.say(message.New("period.conversation"))}
	p.out.Table(head, each(firstOf(d.Unconfined), func(s plainSession) []doc.Line {
		return []doc.Line{doc.Text(d.time(s.Start)), doc.Code(s.Dir), doc.Text(strconv.Itoa(s.Calls)), doc.Quiet(s.ID)}
	}))
	if more := p.andMore(len(d.Unconfined)); more != nil {
		p.out.Paragraph(more)
	}
}

func (p page) writeActivity() {
	a := p.Period.Activity
	if p.Period.Confined == 0 {
		return
	}
	listed := func(label message.Message, t tally) doc.Line {
		return doc.Join(" · ", p.line(label), doc.Join(" ", append(each(firstOf(t.Names), doc.Code), p.andMore(len(t.Names)))...))
	}
	p.out.Heading(2, p.say(message.New("period.activity")))
	p.out.List([]doc.Line{
		p.line(message.New("period.programs", message.Number("programs", a.Programs), message.Number("questions", a.Questions), message.Number("approvals", a.Approvals))),
		listed(message.New("period.hosts", message.Number("count", len(a.Hosts.Names))), a.Hosts),
		listed(message.New("period.blocked", message.Number("count", a.Blocked.Count)), a.Blocked),
		listed(message.New("period.secrets", message.Number("count", a.Secrets.Count)), a.Secrets),
		listed(message.New("period.let-out", message.Number("count", a.LetOut.Count)), a.LetOut),
	})
}

func (p page) writeRecordCheck() {
	d := p.Period
	p.out.Heading(2, p.say(message.New("period.trust")))
	var items []doc.Line
	switch {
	case len(d.Record.Damage) > 0:
		items = append(items, doc.Join(" ", slices.Concat([]doc.Line{p.line(message.New("period.changed")).Strong()},
			each(firstOf(d.Record.Damage), doc.Text), []doc.Line{p.andMore(len(d.Record.Damage))})...))
	case d.Record.Head != "":
		items = append(items, doc.Stack(p.line(message.New("period.intact")), doc.Code(d.Record.Head)))
	}
	if unread := slices.DeleteFunc(slices.Clone(d.NotRead), func(text string) bool { return slices.Contains(d.Record.Damage, text) }); len(unread) > 0 {
		items = append(items, doc.Join(" ", append(each(firstOf(unread), doc.Text), p.andMore(len(unread)))...))
	}
	p.out.List(append(items, p.line(message.New("record.forgeable")), p.line(message.New("period.unseen"))))
}
