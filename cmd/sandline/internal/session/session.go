// Package session is the user's side of "sandline claude": it keeps sandline off Claude Code's screen,
// sums up what was blocked, and puts changes to the settings before the user.
package session

import (
	"context"
	"syscall"
	"time"

	"sandline/cmd/sandline/internal/console"
	"sandline/exec"
	"sandline/policy"
	"sandline/policy/message"
)

// Terminal is where the user is.
type Terminal struct {
	Console *console.Console
	Printer message.Printer
}

// Run runs Claude Code with options that already lead to the console.
func Run(ctx context.Context, t Terminal, o exec.Options) (exec.Result, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var blocked summary
	record := o.OnEvent
	o.OnEvent = func(event exec.Event) {
		if blocked.add(event); record != nil {
			record(event)
		}
	}
	finish := func() {}
	if t.Console.Raw() {
		finish = t.keepOffScreen(ctx, &o)
	}
	result, err := exec.RunClaude(ctx, o)
	finish()
	t.Console.Print(blocked.text(t.Printer))
	if err == nil {
		t.offerChanges(ctx, o.Settings, t.Console.Raw() && result.Signal == 0 && result.ExitCode == 0)
	}
	return result, err
}

// keepOffScreen holds notes back and puts questions aside, until the function that it returns is called.
func (t Terminal) keepOffScreen(ctx context.Context, o *exec.Options) (finish func()) {
	redraws, resizes := make(chan struct{}, 1), make(chan exec.Size)
	go t.resize(ctx, o.Resizes, redraws, resizes)
	signals := make(chan syscall.Signal)
	go forward(ctx, o.Signals, signals)
	screen := t.Console.FullScreen(console.Program{
		Redraw: func() { send(ctx, redraws, struct{}{}) },
		// The null signal is taken only once the one before it has been delivered.
		Pause: func() { send(ctx, signals, console.StopSignal); send(ctx, signals, 0) },
	})
	if o.Stderr == o.Stdout {
		o.Stderr = screen
	}
	o.Stdin, o.Stdout, o.OnNote, o.Resizes, o.Signals = screen, screen, screen.Note, resizes, signals
	if ask := o.AskHost; ask != nil {
		o.AskHost = func(ctx context.Context, q exec.HostQuestion) (answer exec.HostAnswer) {
			screen.Aside(func() {
				t.Console.Print(t.line(message.New("claude.waits-for-host", message.Part("source", sourceOf(q.Source)))))
				answer = ask(ctx, q)
			})
			return answer
		}
	}
	return screen.Close
}

// resize passes on the terminal's sizes. For a redraw it adds another size and the true one again,
// which is the only request that every full-screen program heeds.
func (t Terminal) resize(ctx context.Context, sizes <-chan exec.Size, redraws <-chan struct{}, to chan<- exec.Size) {
	const timeToNotice = 150 * time.Millisecond
	var restore <-chan time.Time
	for {
		var size exec.Size
		select {
		case <-ctx.Done():
			return
		case size = <-sizes:
		case <-redraws:
			size.Cols, size.Rows = t.Console.Size()
			size.Cols, restore = max(size.Cols-1, 1), time.After(timeToNotice)
		case <-restore:
			size.Cols, size.Rows = t.Console.Size()
		}
		send(ctx, to, size)
	}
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

func (t Terminal) line(m message.Message) string { return message.Escape(t.Printer.Text(m)) + "\n" }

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
