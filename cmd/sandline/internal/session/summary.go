package session

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"sandline/exec"
	"sandline/policy/message"
)

const (
	maxShown = 15
	// maxCounted bounds the memory that a session can use up by being blocked.
	maxCounted = 10_000
)

// summary keeps the first block of each kind: one grant would end all the others too.
type summary struct {
	seen  map[[3]string]bool
	shown []exec.Event
}

func (s *summary) add(event exec.Event) {
	key := [3]string{event.Source, event.Kind, cmp.Or(event.Allow, event.Path, event.Message)}
	if !event.Blocked || event.Harmless || s.seen[key] || len(s.seen) == maxCounted {
		return
	}
	if s.seen == nil {
		s.seen = map[[3]string]bool{}
	}
	if s.seen[key] = true; len(s.shown) < maxShown {
		s.shown = append(s.shown, event)
	}
}

func (s *summary) text(p message.Printer) string {
	if len(s.shown) == 0 {
		return ""
	}
	var text strings.Builder
	fmt.Fprintln(&text, "sandline:", p.Text(message.New("claude.summary", message.Number("count", len(s.seen)))))
	for _, event := range s.shown {
		fmt.Fprintf(&text, "  %s  %s: %s\n", event.Time.Local().Format(time.TimeOnly), message.Escape(p.Text(sourceOf(event.Source))), event.Message)
	}
	if more := len(s.seen) - len(s.shown); more > 0 {
		fmt.Fprintln(&text, " ", p.Text(message.New("claude.summary-more", message.Number("count", more))))
	}
	return text.String()
}

func sourceOf(source string) message.Message {
	switch source {
	case "claude":
		return message.Verbatim("Claude Code")
	case "command":
		return message.New("claude.source-command")
	}
	return message.Verbatim(source)
}
