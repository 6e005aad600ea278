package exec

import (
	"context"
	"slices"
	"sync/atomic"

	"sandline/exec/event"
	"sandline/exec/recorder"
	"sandline/policy/boundary"
	"sandline/policy/message"
	"sandline/policy/record"
)

// OpenForAgent is Open for a session of the Claude Code at program. Such a session leaves a record
// and stops if it cannot, and it starts only if every "never" entry is seen to hold.
// Each event passes through mark first.
func OpenForAgent(ctx context.Context, options Options, program string, mark func(event.Event) event.Event) (*Session, error) {
	r, err := startRecording(options, program)
	if err != nil {
		return nil, &StartError{err}
	}
	options.OnEvent = func(e event.Event) { r.onEvent(mark(e)) }
	s, err := Open(options)
	if err != nil {
		return nil, err
	}
	r.session.Store(s)
	targets, err := s.checkNevers(ctx)
	if err == nil {
		err = r.Never(targets)
	}
	if err != nil {
		s.Close(Result{ExitCode: ExitNoSandbox})
		return nil, &StartError{err}
	}
	return s, nil
}

// recording joins a session's events to its record.
type recording struct {
	*recorder.Recorder
	session atomic.Pointer[Session]
	next    func(event.Event)
	// nevers are those of the latest boundary.
	nevers []record.Target
}

func startRecording(o Options, program string) (*recording, error) {
	input := o.Settings
	input.ClaudeVersion = "newest" // nothing below depends on it, so none is looked for
	settings := boundary.Load(input)
	days, megabytes, err := settings.Retention()
	if err != nil {
		return nil, err
	}
	r := &recording{next: o.OnEvent}
	r.Recorder, err = recorder.Open(recorder.Options{
		StateDir: settings.StateDir(), Dir: input.Dir, Sandline: o.Release, Claude: settings.ReleaseOf(program),
		Keep: recorder.Retention{Days: days, Megabytes: megabytes}, Mask: settings.Masker(),
	})
	return r, err
}

// onEvent runs before the program that an event announces, so nothing starts unrecorded.
func (r *recording) onEvent(e event.Event) {
	s, err := r.session.Load(), r.Write(e)
	if e.Kind == event.Boundary {
		before := r.nevers
		if r.nevers = targetsOf(e.Boundary.Nevers()); s != nil && !slices.Equal(before, r.nevers) {
			err = r.Never(r.nevers)
		}
	}
	if e.Kind == event.SessionEnd {
		if closeErr := r.Close(); closeErr != nil && err == nil {
			r.pass(event.Event{Kind: event.Note, Time: e.Time, Text: message.Of(closeErr)})
		}
	} else if err != nil && s != nil {
		s.Stop(err)
	}
	r.pass(e)
}

func (r *recording) pass(e event.Event) {
	if r.next != nil {
		r.next(e)
	}
}
