package console

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"sandline/cmd/internal/term"
	"sandline/policy/message"
)

const (
	// A question waits for a pause in typing, so that keys meant for the
	// command do not answer it.
	typingPause = 400 * time.Millisecond

	// takeOver undoes what a command could have set up to hide or disguise the
	// question: an unfinished sequence, deferred drawing, colours, another
	// character set, no wrapping. It also asks for plain keys, until handBack.
	takeOver = "\x18\x1b\\" + "\x1b[?2026l" + "\x1b[0m" + "\x0f\x1b(B" + "\x1b[?7h" + "\x1b[>0u"
	handBack = "\x1b[<u"
	// clearBelow removes anything drawn in advance where the question will be.
	clearBelow = "\r\x1b[J"
	// highlight gives exact colours, which a changed palette cannot alter.
	highlight = "\x1b[1;38;2;0;0;0;48;2;255;200;0m"
)

// Choice is one answer to a question.
type Choice struct{ Key, Label string }

// CanAsk tells whether questions have a terminal to appear on.
func (c *Console) CanAsk() bool { return c.screen != nil }

// Ask puts a question to the user and returns the Key of their choice. With no
// answer, whether for an empty line, Ctrl-C or want of a person, it returns "".
func (c *Console) Ask(ctx context.Context, question string, choices []Choice) string {
	c.asking.Lock()
	defer c.asking.Unlock()
	if !c.CanAsk() || !c.keyboard.available() {
		return ""
	}
	lineBreak := c.screen.hold()
	defer c.screen.release()
	if !c.awaitPause(ctx) {
		return ""
	}
	c.control(takeOver)
	defer c.control(handBack)
	c.screen.write(lineBreak)
	c.control(clearBelow)
	c.screen.write(c.headline(question) + "\n")
	for {
		line := c.readLine(ctx, c.menu(choices))
		if line == "" || slices.ContainsFunc(choices, func(choice Choice) bool { return choice.Key == line }) {
			return line
		}
	}
}

func (c *Console) awaitPause(ctx context.Context) bool {
	for ctx.Err() == nil {
		left := typingPause - c.keyboard.idleFor()
		if left <= 0 {
			return true
		}
		time.Sleep(left)
	}
	return false
}

func (c *Console) control(sequence string) {
	if os.Getenv("TERM") != "dumb" {
		c.screen.write(sequence)
	}
}

func (c *Console) headline(question string) string {
	text := "sandline: " + message.Escape(question)
	if term.StyleFor(c.screen.file) == (term.Style{}) {
		return text
	}
	return highlight + text + "\x1b[0m"
}

func (c *Console) menu(choices []Choice) string {
	var text strings.Builder
	for _, choice := range choices {
		text.WriteString("  [" + choice.Key + "] " + choice.Label)
	}
	return text.String() + "  " + c.Printer.Text(message.New("console.then-enter")) + " "
}

func (c *Console) readLine(ctx context.Context, prompt string) string {
	var editor lineEditor
	lines := make(chan string, 1)
	c.keyboard.divert(func(keys []byte) bool {
		echo, done := editor.feed(keys)
		if c.screen.raw {
			c.screen.write(echo)
		}
		if done {
			lines <- strings.ToLower(strings.TrimSpace(string(editor.line)))
		}
		return done
	})
	c.screen.write(prompt)
	select {
	case line := <-lines:
		return line
	case <-ctx.Done():
		c.keyboard.divert(nil)
		c.screen.write(c.Printer.Text(message.New("console.withdrawn")) + "\n")
		return ""
	}
}
