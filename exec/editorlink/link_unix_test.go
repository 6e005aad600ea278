//go:build unix

package editorlink

import (
	"context"
	"os"
	"testing"

	"sandline/exec/consent"
	"sandline/exec/event"
	"sandline/policy/message"
)

// window plays an editor, which gives every question the same answer. With "wait" it gives none.
type window struct {
	answer    consent.Answer
	reports   chan Report
	asked     chan Question
	withdrawn chan bool
	ended     chan bool
	close     func()
}

func (w *window) Report(r Report) { w.reports <- r }
func (w *window) End()            { w.ended <- true }

func (w *window) Ask(ctx context.Context, q Question) consent.Answer {
	if w.asked <- q; w.answer == "wait" {
		<-ctx.Done()
		w.withdrawn <- true
	}
	return w.answer
}

func openWindow(t *testing.T, state string, answer consent.Answer) *window {
	listener, err := Listen(state)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	served := make(chan struct{})
	w := &window{answer, make(chan Report, 9), make(chan Question, 9), make(chan bool, 9), make(chan bool, 9), func() { cancel(); <-served }}
	go func() {
		defer close(served)
		listener.Serve(ctx, func(About) Session { return w })
	}()
	t.Cleanup(w.close)
	return w
}

func join(t *testing.T, state string) *Link {
	link := Join(state, About{Kind: "shell", Dir: "/app"}, message.Printer{})
	t.Cleanup(link.Close)
	return link
}

// shortFolder fits the limit that macOS puts on a socket's path.
func shortFolder(t *testing.T) string {
	dir, err := os.MkdirTemp("/tmp", "link")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

func question() consent.Question {
	return consent.Question{Kind: consent.Host, Text: message.Verbatim("example.com?"), Choices: consent.YesOrNo()}
}

func silentTerminal(ctx context.Context, _ consent.Question) consent.Answer {
	<-ctx.Done()
	return consent.Deny
}

func TestWithNobodyToAskThereIsNoAnswer(t *testing.T) {
	state := shortFolder(t)
	link := join(t, state)
	if got := link.Ask(t.Context(), question()); got != consent.None {
		t.Errorf("with no editor: %q", got)
	}
	openWindow(t, state, consent.None)
	if got := link.Ask(t.Context(), question()); got != consent.None {
		t.Errorf("with an editor that passes: %q", got)
	}
	waiting := openWindow(t, state, "wait")
	go func() { <-waiting.asked; waiting.close() }()
	if got := link.Ask(t.Context(), question()); got != consent.None {
		t.Errorf("with an editor that closes: %q", got)
	}
}

func TestOneEditorsAnswerWithdrawsTheQuestionFromTheRest(t *testing.T) {
	state := shortFolder(t)
	waiting, answering := openWindow(t, state, "wait"), openWindow(t, state, consent.Once)
	openWindow(t, state, consent.None)
	if got := join(t, state).Beside(silentTerminal)(t.Context(), question()); got != consent.Once {
		t.Errorf("got %q", got)
	}
	<-waiting.withdrawn
	if q := <-answering.asked; q.Text != "example.com?" || q.Choices[0] != (Choice{consent.Once, "Allow once"}) {
		t.Errorf("asked %+v", q)
	}
}

func TestTheTerminalsAnswerWithdrawsTheQuestion(t *testing.T) {
	state := shortFolder(t)
	w := openWindow(t, state, "wait")
	terminal := func(context.Context, consent.Question) consent.Answer { <-w.asked; return consent.Deny }
	if got := join(t, state).Beside(terminal)(t.Context(), question()); got != consent.Deny {
		t.Errorf("got %q", got)
	}
	<-w.withdrawn
}

func TestAnEditorThatComesLaterCatchesUp(t *testing.T) {
	state := shortFolder(t)
	link := Join(state, About{}, message.Printer{})
	block := event.Event{Kind: event.Write, Path: "/etc/a", Blocked: true}
	for _, e := range []event.Event{block, block, {Kind: event.Network, Host: "example.com"}, {Kind: event.Write, Blocked: true, Harmless: true}} {
		link.Emit(e)
	}
	answer := make(chan consent.Answer)
	go func() { answer <- link.Beside(silentTerminal)(t.Context(), question()) }()
	w := openWindow(t, state, consent.Once)
	if got := <-answer; got != consent.Once {
		t.Errorf("got %q", got)
	}
	link.Close()
	if <-w.ended; len(w.reports) != 1 || (<-w.reports).Path != "/etc/a" {
		t.Error("the one block was not reported once")
	}
}

func TestAFolderThatOthersCanWriteIsNotUsed(t *testing.T) {
	state := shortFolder(t)
	openWindow(t, state, consent.Once)
	if err := os.Chmod(socketFolder(state), 0o777); err != nil {
		t.Fatal(err)
	}
	if got := join(t, state).Ask(t.Context(), question()); got != consent.None {
		t.Errorf("got %q", got)
	}
}
