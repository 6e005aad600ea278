package exec

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"sandline/exec/event"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// errRestart ends a launch at the user's request, so that another can follow.
var errRestart = errors.New("restart")

// running is one program of a session. It lasts from one launch to the next if it is restarted.
type running struct {
	*Session
	program Program
	number  int
	// source names the program in events.
	source string
	// wanted says whose boundary it has.
	wanted boundary.Options
	gate   *gate
	input  *input
	size   Size
	turn   turn
	// publishedLater are the ports that the user published in mid-run.
	publishedLater []int
}

// Run runs a program in a sandbox of its own, and waits for it and all that it started.
//
// If nothing ran, the error is a [*StartError]. If ctx ends, the program is
// killed and the error is that of ctx. Any other error means that the session
// stopped the program, as it does on losing a protection.
func (s *Session) Run(ctx context.Context, program Program) (result Result, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(s.stopped, func() { cancel(context.Cause(s.stopped)) })()
	r := s.newRunning(program)
	r.input = newInput(program.Stdin, ctx.Done())
	box, err := r.boundaryNow()
	if err != nil {
		return Result{}, &StartError{err}
	}
	r.source = cmp.Or(box.Name, r.source)
	start := event.Event{Kind: event.Start, Command: program.typed(), Dir: r.workDir()}
	if role := program.Role; role != nil {
		start.ID, start.Outside = role.CallID, role.Outside
	}
	r.emit(start)
	defer func() {
		exit := event.Event{Kind: event.Exit, Code: result.ExitCode, Signal: result.Signal}
		if _, never := errors.AsType[*StartError](err); never {
			exit.Code = ExitNoSandbox
		}
		r.emit(exit)
	}()
	defer r.beginCheckpoint(ctx, box)()
	for s.stopped.Err() == nil {
		if start.Outside {
			return r.runOutside(ctx, box)
		}
		if result, err = r.launch(ctx, box); !errors.Is(err, errRestart) {
			return result, cmp.Or(context.Cause(s.stopped), err)
		}
		if box, err = r.boundaryNow(); err != nil {
			return result, err
		}
	}
	return Result{}, &StartError{context.Cause(s.stopped)}
}

func (s *Session) newRunning(program Program) *running {
	r := &running{Session: s, program: program, number: int(s.programs.Add(1)), wanted: s.settings.wanted}
	if role := program.Role; role != nil {
		r.source, r.wanted.Claude = role.Source, &role.Process
	}
	if program.Terminal != nil {
		r.size = program.Terminal.Size
	}
	r.gate = &gate{running: r}
	return r
}

// boundaryNow looks at the disk afresh for each of Claude Code's programs, since an earlier one may
// have made a worktree or a folder that a grant names.
func (r *running) boundaryNow() (*boundary.Sandbox, error) {
	if r.program.Role == nil {
		return r.settings.current().Sandbox, nil
	}
	if read := r.program.Role.Settings; read != (boundary.Settings{}) {
		return read.Sandbox(r.wanted)
	}
	return r.settings.now().Sandbox(r.wanted)
}

// emit adds one of the program's events to the session's stream.
func (r *running) emit(e event.Event) {
	e.Program, e.Source = r.number, r.source
	e = r.sessionSecrets.mask(e, r.Printer())
	r.events.Emit(e)
	if role := r.program.Role; role != nil && role.OnEvent != nil {
		role.OnEvent(e)
	}
}

func (r *running) note(text message.Message) { r.noteOnce("", text) }

// noteOnce gives a note a topic, so that a person sees only the first about it.
func (r *running) noteOnce(topic string, text message.Message) {
	r.emit(event.Event{Kind: event.Note, Text: text, Topic: topic})
}

func (r *running) workDir() string { return cmp.Or(r.program.WorkDir, r.options.Settings.Dir) }

// typed is the program as its user would know it.
func (p *Program) typed() string {
	if p.Role != nil && p.Role.Typed != "" {
		return p.Role.Typed
	}
	words := make([]string, len(p.Argv))
	for i, word := range p.Argv {
		words[i] = message.ShellWord(word)
	}
	return cmp.Or(strings.Join(words, " "), p.Command)
}
