package console

import (
	"context"
	"os"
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
)

// Choice is one answer to a question.
type Choice struct{ Key, Label string }

// CanAsk tells whether questions have a terminal to appear on.
func (c *Console) CanAsk() bool { return c.screen != nil }

// Ask is AskAbout for a question that needs no detail.
func (c *Console) Ask(ctx context.Context, question string, choices []Choice) string {
	return c.AskAbout(ctx, "", question, choices)
}

// AskAbout puts a question to the user, below detail as Show takes it, and returns the Key of their
// choice. With no answer, whether for an empty line, Ctrl-C or want of a person, it returns "".
//
// A question from a background job does not take the keyboard from a user who is busy at a prompt or in
// an editor. It is announced, and waits for Ctrl-].
func (c *Console) AskAbout(ctx context.Context, detail, question string, choices []Choice) string {
	if !c.CanAsk() || !c.keyboard.available() || !c.awaitPause(ctx) {
		return ""
	}
	defer c.uncover()
	state := c.screen.state()
	for waits := state.alternate || state.editing && c.keyboard.isMidLine(); ; waits = true {
		if waits && !c.awaitRecall(ctx, question) {
			return ""
		}
		if r := c.put(ctx, detail+c.headline(question), choices, state.editing && !waits); !r.forCommand {
			return r.key
		}
	}
}

func (c *Console) awaitRecall(ctx context.Context, question string) bool {
	pressed, stop := c.keyboard.awaitRecall()
	defer stop()
	c.screen.interject(c.headline(question) + " " + c.Printer.Text(message.New("question.press-to-answer")) + "\n")
	select {
	case <-pressed:
		return true
	case <-ctx.Done():
		return false
	}
}

// put shows the question until it is answered or, if it yields, until the user types something else.
func (c *Console) put(ctx context.Context, text string, choices []Choice, yields bool) reply {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return reply{}
	}
	defer c.takeScreen()()
	c.screen.write(text + "\n")
	for {
		if r := c.readReply(ctx, choices, yields); !r.invalid {
			return r
		}
	}
}

// takeScreen holds the command's output, and moves to an empty line that nothing disguises.
func (c *Console) takeScreen() (giveBack func()) {
	lineBreak := c.screen.hold()
	c.control(takeOver)
	c.screen.write(lineBreak)
	c.control(clearBelow)
	return func() {
		c.control(handBack)
		c.screen.release()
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
	return term.StyleFor(c.screen.file).Highlight("sandline: " + message.Escape(question))
}

func (c *Console) menu(choices []Choice) string {
	var text strings.Builder
	for _, choice := range choices {
		text.WriteString("  [" + choice.Key + "] " + choice.Label)
	}
	return text.String() + "  " + c.Printer.Text(message.New("console.then-enter")) + " "
}

func (c *Console) readReply(ctx context.Context, choices []Choice, yields bool) reply {
	reader, replies := newReplyReader(choices, yields), make(chan reply, 1)
	c.keyboard.divert(func(keys []byte) bool {
		echo, r, done := reader.feed(keys)
		if c.screen.raw {
			c.screen.write(echo)
		}
		if r.forCommand {
			c.keyboard.pass(reader.typed)
		}
		if done {
			replies <- r
		}
		return done
	})
	c.screen.write(c.menu(choices))
	select {
	case r := <-replies:
		return r
	case <-ctx.Done():
		c.keyboard.divert(nil)
		c.screen.write(c.Printer.Text(message.New("console.withdrawn")) + "\n")
		return reply{}
	}
}
