package exec

import (
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"sandline/policy"
)

const (
	// maxRemembered bounds the memory that a command can use up by being blocked.
	maxRemembered = 10_000
	// Within one period, a block is explained once, and so many blocks at most.
	explanationPeriod = 30 * time.Second
	maxExplanations   = 12
)

// reporter tells the caller what happens, one call at a time.
type reporter struct {
	onEvent func(Event)
	onNote  func(string)

	mu          sync.Mutex
	sent        map[Event]bool
	explained   map[string]bool
	periodStart time.Time
}

func newReporter(o *Options) *reporter {
	r := &reporter{onEvent: o.OnEvent, onNote: o.OnNote, sent: map[Event]bool{}, explained: map[string]bool{}}
	if r.onNote == nil {
		r.onNote = func(string) {}
	}
	return r
}

func (r *reporter) note(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.onNote(printable(text))
}

func (r *reporter) event(event Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.onEvent == nil || r.sent[event] {
		return
	}
	if len(r.sent) == maxRemembered {
		clear(r.sent)
	}
	r.sent[event] = true
	r.onEvent(event)
}

// block reports that something was stopped, and returns the explanation.
func (r *reporter) block(event Event, what, reason, remedy string) string {
	event.Blocked, event.Message = true, explanation("blocked "+what, reason, remedy)
	r.event(event)
	// Python tries to cache every module it imports, and does well without.
	if !strings.Contains(event.Path, "/__pycache__") {
		r.explain(event.Message)
	}
	return event.Message
}

func (r *reporter) explain(message string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.periodStart) > explanationPeriod {
		r.periodStart = time.Now()
		clear(r.explained)
	}
	if r.explained[message] || len(r.explained) > maxExplanations {
		return
	}
	if r.explained[message] = true; len(r.explained) > maxExplanations {
		message = "more is being blocked than fits here; --events lists it all"
	}
	r.onNote(message)
}

func explanation(what, reason, remedy string) string {
	line := what + ": " + reason
	if remedy != "" {
		line += "; " + remedy
	}
	return printable(line)
}

func (e Event) from(source policy.Source) Event {
	if at := source.Location; at.File != "" {
		e.Rule, e.File, e.Line = source.Rule, at.File, at.Line
	}
	return e
}

// printable hides secrets, and spells out whatever is not a visible character
// or a space: commands and settings files choose much of what we report.
func printable(text string) string {
	var out strings.Builder
	for _, r := range policy.Mask(text) {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}
