package history

import (
	"strings"

	"sandline/policy/message"
)

// Minute is the usual spelling of a time of the record.
func Minute(time string) string {
	return strings.Replace(time[:min(len(time), len("2006-01-02T15:04"))], "T", " ", 1) + " UTC"
}

// Headline says how many sessions were confined.
func (r *Report) Headline() message.Message {
	switch all, plain := len(r.Sessions), len(r.Unconfined()); {
	case all == 0:
		return message.New("sessions.none")
	case plain == 0:
		return message.New("sessions.all", message.Number("count", all))
	default:
		return message.New("sessions.some", message.Number("count", all), message.Number("confined", all-plain), message.Number("plain", plain))
	}
}

func (r *Report) writeSessions(p *page) {
	if len(r.Sessions) == 0 {
		return
	}
	if p.heading(r.Headline()); !r.Whole() {
		p.line("  ", nil, message.New("sessions.not-whole"))
	}
	if p.Time == nil {
		p.Time = Minute
	}
	plain := r.Unconfined()
	for _, s := range plain[:min(len(plain), p.Rows)] {
		p.line("  ", nil, message.New("sessions.plain", message.Text("time", p.Time(s.Start)), message.Text("dir", p.Short(s.Dir)),
			message.Number("calls", s.Calls), message.Text("id", s.ID)))
	}
	p.more(len(plain) - p.Rows)
	for _, e := range r.Exposures {
		entry := message.New("sessions.entry", message.Text("verb", e.Verb), message.Text("target", e.Target))
		switch e.Answer {
		case Yes:
			p.heading(message.New("sessions.reachable", message.Part("entry", entry), message.Number("count", len(r.Sessions)-e.Kept)))
		case No:
			p.heading(message.New("sessions.kept", message.Part("entry", entry)))
		case Unknown:
			p.heading(message.New("sessions.doubtful", message.Part("entry", entry)))
		}
		for _, reason := range e.Reasons() {
			p.line("  ", nil, reason)
		}
	}
}
