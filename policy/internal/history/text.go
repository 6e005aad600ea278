package history

import (
	"fmt"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/redact"
	"sandline/policy/internal/transcript"
	"sandline/policy/message"
)

// TextOptions shape the report for a terminal or an editor.
type TextOptions struct {
	// Rows is the most that a section lists.
	Rows int
	// Strong and Faint, if set, style a line that is already escaped.
	Strong, Faint func(string) string
	// Time spells a time of the record for the reader. Nil gives its minute in UTC.
	Time func(string) string
}

type page struct {
	strings.Builder
	TextOptions
	*config.Settings
	printer message.Printer
}

func (p *page) line(indent string, style func(string) string, m message.Message) {
	text := p.printer.Escaped(m)
	if style != nil {
		text = style(text)
	}
	p.WriteString(indent + text + "\n")
}

func (p *page) heading(m message.Message) { p.WriteString("\n"); p.line("", p.Strong, m) }
func (p *page) detail(m message.Message)  { p.line("         ", p.Faint, m) }
func (p *page) row(count int, m message.Message) {
	p.line(fmt.Sprintf("%7d  ", count), nil, m)
}

func (p *page) more(count int) {
	if count > 0 {
		p.detail(message.New("history.more", message.Number("count", count)))
	}
}

// listGroups writes the first groups, and then how many calls those leave out.
func listGroups[K comparable](p *page, c *counter[K], write func(*group[K])) {
	left, groups := c.total, c.sorted()
	for _, g := range groups[:min(len(groups), p.Rows)] {
		write(g)
		left -= g.count
	}
	p.more(left)
}

// Text writes the report in the settings' language, with secrets masked.
func (r *Report) Text(s *config.Settings, options TextOptions) string {
	p := &page{TextOptions: options, Settings: s, printer: redact.Printer(s)}
	if r.writeSessions(p); r.Calls == 0 {
		p.heading(message.New("history.none", message.Text("folder", s.Short(transcript.Folder(s)))))
	} else {
		day := func(time string) string { return time[:min(len(time), len("2006-01-02"))] }
		p.heading(message.New("history.title", message.Number("calls", r.Calls), message.Number("sessions", r.Conversations),
			message.Text("first", day(r.First)), message.Text("last", day(r.Last))))
		r.writeEscapes(p)
		r.writeTouches(p)
		r.writePrompts(p)
		r.writeUnused(p)
	}
	if gaps := r.Gaps(s); len(gaps) > 0 {
		p.heading(message.New("history.gaps"))
		for _, gap := range gaps {
			p.line("  ", nil, gap)
		}
	}
	return strings.TrimPrefix(p.String(), "\n")
}

func outcomeOf(outcome transcript.Outcome) message.Message {
	return message.Keyed("history.outcome", string(outcome))
}

func (t touch) result() message.Message {
	if t.confined && t.outcome.Ran() {
		return message.New("history.in-confinement", message.Part("outcome", outcomeOf(t.outcome)))
	}
	return outcomeOf(t.outcome)
}

func (r *Report) writeEscapes(p *page) {
	if r.escapes.total == 0 {
		p.heading(message.New("history.no-escapes"))
		return
	}
	p.heading(message.New("history.escapes", message.Number("count", r.escapes.total)))
	listGroups(p, &r.escapes, func(g *group[escape]) {
		if g.key.retry {
			p.row(g.count, message.New("history.retry", message.Text("command", g.key.command), message.Part("outcome", outcomeOf(g.key.outcome))))
		} else {
			p.row(g.count, message.New("history.escape", message.Text("command", g.key.command), message.Part("outcome", outcomeOf(g.key.outcome))))
		}
	})
}

func (r *Report) writeTouches(p *page) {
	switch {
	case len(r.Exposures) == 0:
		return
	case r.touches.total == 0:
		p.heading(message.New("history.no-touches"))
	default:
		p.heading(message.New("history.touches", message.Number("count", r.touches.total)))
	}
	listGroups(p, &r.touches, func(g *group[touch]) {
		p.row(g.count, message.New("history.touch", message.Text("tool", g.key.tool), message.Text("subject", g.key.subject),
			message.Text("entry", g.key.verb+" "+g.key.target), message.Part("outcome", g.key.result())))
	})
	p.detail(message.New("history.only-named"))
}

func (r *Report) writePrompts(p *page) {
	if r.Prompts == 0 {
		p.heading(message.New("history.no-prompts"))
		return
	}
	p.heading(message.New("history.prompts", message.Number("count", r.Prompts), message.Number("still", r.StillRaised), message.Number("tidied", r.AfterTidy)))
	listGroups(p, &r.prompts, func(g *group[promptKey]) {
		p.row(g.count, message.Verbatim(strings.TrimSpace(g.key.tool+" "+g.key.subject)))
		cause, cure := g.explain(p.Settings)
		if p.detail(cause); !cure.IsZero() {
			p.detail(cure)
		}
	})
}

func (r *Report) writeUnused(p *page) {
	unused := r.Unused(p.Settings)
	if len(unused) == 0 {
		return
	}
	p.heading(message.New("history.unused", message.Number("count", len(unused))))
	for _, allow := range unused[:min(len(unused), p.Rows)] {
		p.line("         ", nil, message.Verbatim(label(p.Settings, allow.Text)+"  "+placeOf(p.Settings, allow.Source)))
	}
	p.more(len(unused) - p.Rows)
}

func placeOf(s *config.Settings, v config.Value) string {
	line, _ := v.File.Position(v.Start)
	return fmt.Sprintf("%s:%d", s.Short(v.File.Path), line)
}

// Unread says what could not be read, and so could hide a session or a call.
func (r *Report) Unread(s *config.Settings) []message.Message {
	unread := slices.Concat(r.Damage, counted("malformed", r.Malformed), counted("too-long", r.TooLong), counted("type", r.UnknownType), counted("version", r.UnknownVersion))
	if r.outlastsTranscripts() {
		unread = append(unread, message.New("history.deleted", message.Text("day", r.KeptSince[:len("2006-01-02")])))
	}
	for _, file := range r.Unreadable {
		unread = append(unread, message.New("history.unreadable", message.Text("file", s.Short(file.Path)), message.Part("cause", message.Of(file.Err))))
	}
	return unread
}

func counted(gap string, count int) []message.Message {
	if count == 0 {
		return nil
	}
	return []message.Message{message.Keyed("history.gap", gap, message.Number("count", count))}
}

// Gaps says what the counts leave out.
func (r *Report) Gaps(s *config.Settings) []message.Message {
	gaps := slices.Concat(r.Unread(s), counted("undecided", r.Undecided), counted("unplaced", r.Unplaced))
	if cutOff := r.Count(func(s *Session) bool { return s.CutOff }); cutOff > 0 {
		gaps = append(gaps, message.New("sessions.cut-off", message.Number("count", cutOff)))
	}
	// Today's answers could be wrong because of these.
	for _, unread := range s.Unread() {
		gaps = append(gaps, unread.Why)
	}
	for _, f := range s.Files {
		if f.Kind == config.SettingsFile && f.Status == config.Dropped {
			gaps = append(gaps, message.New("history.dropped", message.Text("file", s.Short(f.Path))))
		}
	}
	return gaps
}
