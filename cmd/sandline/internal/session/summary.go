package session

import (
	"fmt"
	"strings"
	"time"

	"sandline/exec/display"
	"sandline/exec/event"
	"sandline/policy/message"
)

const (
	maxShown = 15
	// maxCounted bounds the memory that a session can use up by being blocked.
	maxCounted = 10_000
)

// summary keeps the first block of each kind: one grant would end all the others too.
type summary struct {
	seen  map[[2]string]bool
	shown []event.Event
}

func (s *summary) add(e event.Event) {
	key := [2]string{e.Source, display.Topic(e)}
	if !e.Blocked || e.Harmless || s.seen[key] || len(s.seen) == maxCounted {
		return
	}
	if s.seen == nil {
		s.seen = map[[2]string]bool{}
	}
	if s.seen[key] = true; len(s.shown) < maxShown {
		s.shown = append(s.shown, e)
	}
}

func (s *summary) text(p message.Printer) string {
	if len(s.shown) == 0 {
		return ""
	}
	var text strings.Builder
	fmt.Fprintln(&text, "sandline:", p.Text(message.New("claude.summary", message.Number("count", len(s.seen)))))
	for _, e := range s.shown {
		fmt.Fprintf(&text, "  %s  %s: %s\n", e.Time.Local().Format(time.TimeOnly), p.Escaped(sourceOf(e.Source)), p.Escaped(e.Text))
	}
	if more := len(s.seen) - len(s.shown); more > 0 {
		fmt.Fprintln(&text, " ", p.Text(message.New("claude.summary-more", message.Number("count", more))))
	}
	return text.String()
}

func sourceOf(source string) message.Message {
	switch source {
	case event.FromClaude:
		return message.Verbatim("Claude Code")
	case event.FromCommand:
		return message.New("claude.source-command")
	}
	return message.Verbatim(source)
}
