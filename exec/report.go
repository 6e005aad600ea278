package exec

import (
	"sync"
	"time"

	"sandline/policy"
	"sandline/policy/message"
)

const (
	// maxRemembered bounds the memory that a command can use up by being blocked.
	maxRemembered = 10_000
	// At most maxExplanations notes about blocks appear in one period.
	explanationPeriod = 30 * time.Second
	maxExplanations   = 12
)

// reporter tells the caller what happens, one call at a time.
type reporter struct {
	onEvent func(Event)
	onNote  func(string)
	printer message.Printer
	// quiet leaves blocks to the events.
	quiet bool

	mu          sync.Mutex
	sent        seen[Event]
	explained   seen[string]
	periodStart time.Time
	inPeriod    int
}

func newReporter(o *Options) *reporter {
	r := &reporter{onEvent: o.OnEvent, onNote: o.OnNote, sent: seen[Event]{}, explained: seen[string]{}}
	r.quiet = o.claude != nil
	r.printer.Language = message.LanguageOf(o.Settings.Language)
	if r.onNote == nil {
		r.onNote = func(string) {}
	}
	return r
}

// line words a message with secrets masked and control characters spelled out:
// commands and settings files choose much of what we report.
func (r *reporter) line(m message.Message) string { return message.Escape(r.printer.Text(m)) }

func (r *reporter) note(m message.Message) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.onNote(r.line(m))
}

func (r *reporter) event(event Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.onEvent != nil && r.sent.add(event) {
		event.Time = time.Now().UTC().Truncate(time.Millisecond)
		r.onEvent(event)
	}
}

// block reports that something was stopped, and returns the explanation.
// Blocks that one grant would end share one note.
func (r *reporter) block(event Event, explanation message.Message) string {
	event.Blocked, event.Message = true, r.line(explanation)
	r.event(event)
	switch {
	case event.Harmless || r.quiet:
	case event.Allow != "":
		r.explainOnce(event.Kind+" "+event.Allow, event.Message)
	case event.Path != "":
		r.explainOnce(event.Path, event.Message)
	default:
		r.explainOnce(event.Message, event.Message)
	}
	return event.Message
}

func (r *reporter) explainOnce(subject, line string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.explained[subject] {
		return
	}
	if time.Since(r.periodStart) > explanationPeriod {
		r.periodStart, r.inPeriod = time.Now(), 0
	}
	switch r.inPeriod++; {
	case r.inPeriod <= maxExplanations:
		r.explained.add(subject)
		r.onNote(line)
	case r.inPeriod == maxExplanations+1:
		r.onNote(r.line(message.New("run.too-many-blocks")))
	}
}

// seen is a set that starts afresh when it is full.
type seen[T comparable] map[T]bool

func (s seen[T]) add(item T) (isNew bool) {
	if s[item] {
		return false
	}
	if len(s) == maxRemembered {
		clear(s)
	}
	s[item] = true
	return true
}

// under adds the decision, the setting behind it, and the grant that would change it.
func (e Event) under(access policy.Access) Event {
	e.Decision = access.Decision
	if at := access.Source.Location; at.File != "" {
		e.Rule, e.File, e.Line = access.Source.Rule, at.File, at.Line
	}
	if !e.Harmless && policy.Mask(access.Grant) == access.Grant {
		e.Allow = access.Grant
	}
	return e
}
