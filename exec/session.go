package exec

import (
	"context"
	"errors"
	"sync/atomic"

	"sandline/exec/consent"
	"sandline/exec/event"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// A Session runs programs, each in a sandbox of its own. Its methods are safe for concurrent use.
type Session struct {
	options  Options
	events   event.Stream
	consent  *consent.Broker
	settings *settings
	undo     undo

	// shared is set by ShareLoopback.
	shared         func() *sharedLoopback
	sessionSecrets sessionSecrets

	programs atomic.Int64 // how many have been started
	// stopped ends, with the reason as its cause, when no program may run any more.
	stopped context.Context
	stop    context.CancelCauseFunc
}

// Run runs one program in a session of its own.
func Run(ctx context.Context, options Options, program Program) (Result, error) {
	s, err := open(options, program.typed())
	if err != nil {
		return Result{}, err
	}
	result, err := s.Run(ctx, program)
	s.Close(result)
	return result, err
}

// Open reads the settings, and follows them until Close. Its error is a [*StartError].
func Open(options Options) (*Session, error) {
	s, err := open(options, "")
	if err == nil {
		s.prepareUndo()
	}
	return s, err
}

// open is for a session whose program starts at once, and so has no time to prepare anything.
// line is that program, if the session has no other.
func open(options Options, line string) (*Session, error) {
	s := newSession(options)
	s.settings.wanted.Line = line
	s.events.Emit(event.Event{Kind: event.SessionStart, Dir: options.Settings.Dir})
	s.offerNewSettings()
	if err := s.settings.start(); err != nil {
		s.Close(Result{ExitCode: ExitNoSandbox})
		return nil, &StartError{err}
	}
	s.startUndo()
	return s, nil
}

func newSession(options Options) *Session {
	options.Settings.Buffers = nil // only what is saved can grant anything
	s := &Session{options: options}
	s.stopped, s.stop = context.WithCancelCause(context.Background())
	if options.OnEvent != nil {
		s.events.Listen(options.OnEvent)
	}
	s.consent = consent.NewBroker(options.Ask, s.noteAnswer)
	s.settings = newSettings(options, s.Note, s.boundaryChanged)
	return s
}

// Close ends the session with the result of its main program. Every Run must have returned.
func (s *Session) Close(result Result) {
	s.stop(errors.New("the session has ended"))
	if s.shared != nil {
		s.shared().close()
	}
	s.consent.Wait()
	s.undo.preparing.Wait()
	s.settings.stop()
	s.events.Emit(event.Event{Kind: event.SessionEnd, Code: result.ExitCode, Signal: result.Signal})
}

// Stop kills every program, and lets no other start. Their Runs fail with the reason. It returns at
// once, so a listener may call it.
func (s *Session) Stop(reason error) { s.stop(reason) }

// Emit adds an event to the session's stream.
func (s *Session) Emit(e event.Event) { s.events.Emit(e) }

// Listen passes each later event to a function.
func (s *Session) Listen(listener func(event.Event)) { s.events.Listen(listener) }

// Note tells the user something about the session as a whole.
func (s *Session) Note(text message.Message) { s.Emit(event.Event{Kind: event.Note, Text: text}) }

// Ask puts a question to the user, unless an earlier answer covers it.
func (s *Session) Ask(ctx context.Context, q consent.Question) consent.Answer {
	return s.consent.Ask(ctx, q)
}

// Settings gives the settings that a program which started now would get.
func (s *Session) Settings() boundary.Settings { return s.settings.now() }

// Printer words messages in the user's language.
func (s *Session) Printer() message.Printer {
	return message.Printer{Language: message.LanguageOf(s.options.Settings.Language), Hide: s.sessionSecrets.vault.Mask}
}

// line words a message for a program, with secrets masked and control characters spelled out.
func (s *Session) line(m message.Message) string { return s.Printer().Escaped(m) }

func (s *Session) noteAnswer(q consent.Question, answer consent.Answer, saveErr error) {
	s.Emit(event.Event{Kind: event.Question, Source: q.Source, Question: &q, Answer: answer})
	if saveErr != nil {
		s.Note(message.New("run.not-saved", message.Text("entry", q.Subject), message.Part("cause", message.Of(saveErr))))
	}
}

func (s *Session) boundaryChanged(box *boundary.Sandbox) {
	s.consent.ForgetDenials()
	s.Emit(event.Event{Kind: event.Boundary, Boundary: box})
}
