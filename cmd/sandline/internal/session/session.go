// Package session is the user's side of "sandline claude": it keeps sandline off Claude Code's screen,
// sums up what was blocked, and puts changes to the settings before the user.
package session

import (
	"context"
	"syscall"

	"sandline/cmd/sandline/internal/console"
	"sandline/exec"
	"sandline/exec/claude"
	"sandline/exec/consent"
	"sandline/exec/display"
	"sandline/exec/event"
	"sandline/policy"
	"sandline/policy/message"
)

// Terminal is where the user is.
type Terminal struct {
	Console *console.Console
	Printer message.Printer
}

// Run runs Claude Code with options that already lead to the console.
func Run(ctx context.Context, t Terminal, o exec.Options, p exec.Program) (exec.Result, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	note, finish := t.Console.Note, func() {}
	if t.Console.Raw() {
		screen := t.keepOffScreen(ctx, &o, &p)
		note, finish = screen.Note, screen.Close
	}
	var blocked summary
	notes := display.Notes(t.Printer, note)
	o.OnEvent = display.All(o.OnEvent, blocked.add, func(e event.Event) {
		// A program's own notes and blocks go to the model.
		if e.Kind == event.Note && (e.Program <= 1 || e.ForUser) {
			notes(e)
		}
	})
	result, err := claude.Run(ctx, o, p)
	finish()
	t.Console.Print(blocked.text(t.Printer))
	if err == nil {
		t.offerChanges(ctx, o.Settings, t.Console.Raw() && result.Signal == 0 && result.ExitCode == 0)
	}
	return result, err
}

// keepOffScreen holds notes back and puts questions aside, until the screen is closed.
func (t Terminal) keepOffScreen(ctx context.Context, o *exec.Options, p *exec.Program) *console.FullScreen {
	signals := make(chan syscall.Signal)
	go forward(ctx, p.Signals, signals)
	screen := t.Console.FullScreen(console.Program{
		Redraw: t.Console.Redraw,
		// The null signal is taken only once the one before it has been delivered.
		Pause: func() { send(ctx, signals, console.StopSignal); send(ctx, signals, 0) },
	})
	if p.Stderr == p.Stdout {
		p.Stderr = screen
	}
	p.Stdin, p.Stdout, p.Signals = screen, screen, signals
	if ask := o.Ask; ask != nil {
		o.Ask = func(ctx context.Context, q consent.Question) (answer consent.Answer) {
			screen.Aside(func() {
				t.Console.Print(t.line(message.New("claude.waits-for-host", message.Part("source", sourceOf(q.Source)))))
				answer = ask(ctx, q)
			})
			return answer
		}
	}
	return screen
}

func send[T any](ctx context.Context, to chan<- T, item T) {
	select {
	case <-ctx.Done():
	case to <- item:
	}
}

func forward[T any](ctx context.Context, from <-chan T, to chan<- T) {
	for {
		select {
		case <-ctx.Done():
			return
		case item := <-from:
			send(ctx, to, item)
		}
	}
}

func (t Terminal) line(m message.Message) string { return t.Printer.Escaped(m) + "\n" }

func (t Terminal) say(m message.Message) { t.Console.Note(t.Printer.Text(m)) }

// offerChanges shows the changes that wait, and asks about them if someone is there to answer.
func (t Terminal) offerChanges(ctx context.Context, in policy.Input, canAsk bool) {
	review, err := Waiting(in)
	if err != nil {
		t.say(message.Of(err))
	}
	if err != nil || review.Empty() {
		return
	}
	t.Console.Print(review.Text(t.Console.Notes()))
	answer := ""
	if canAsk {
		answer = t.Console.Ask(ctx, t.Printer.Text(message.New("claude.accept-question")), []console.Choice{
			{Key: "y", Label: t.Printer.Text(message.New("claude.choice-accept"))},
			{Key: "d", Label: t.Printer.Text(message.New("claude.choice-discard"))},
			{Key: "n", Label: t.Printer.Text(message.New("claude.choice-later"))},
		})
	}
	outcome := message.New("claude.how-to-accept")
	switch answer {
	case "y":
		outcome, err = message.New("claude.accepted"), review.Accept()
	case "d":
		outcome, err = message.New("claude.discarded"), review.Discard()
	}
	if err != nil {
		outcome = message.Of(err)
	}
	t.say(outcome)
}
