package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"go.lsp.dev/protocol"

	"sandline/exec"
	"sandline/policy/message"
	"sandline/server/internal/dispatch"
	"sandline/server/internal/flow"
	"sandline/server/internal/workspace"
)

const (
	maxQueuedInput = 16 << 20
	inputPatience  = 5 * time.Second
)

// runID is the client's name for a run, a JSON string or number, as it was sent.
type runID struct {
	ID protocol.LSPAny `json:"id"`
}

func (r runID) key() string { return string(r.ID) }

type runParams struct {
	runID
	commandSpec
	Pty     *terminalSize `json:"pty"`
	Publish []int         `json:"publish"`
	Window  uint32        `json:"window"`
	// Grace is how many milliseconds a cancelled command has to clean up.
	Grace uint16 `json:"grace"`
}

type runResult struct {
	ExitCode int    `json:"exitCode"`
	Signal   string `json:"signal,omitzero"`
}

type outputParams struct {
	runID
	Stream string `json:"stream"`
	Data   []byte `json:"data"`
}

type eventParams struct {
	runID
	event
}

type noteParams struct {
	runID
	Message string `json:"message"`
}

// A run holds the ends by which the client's messages reach a command.
type run struct {
	input   *flow.Input
	window  *flow.Window
	signals chan syscall.Signal
	resizes chan exec.Size
	abort   context.CancelCauseFunc
	// restart ends the wait of a stale terminal.
	restart atomic.Pointer[context.CancelCauseFunc]
}

// startRun registers the run before the next message is read, so that input
// sent right behind the request finds it.
func (s *session) startRun(params *runParams) (any, error) {
	if kind := params.ID.Kind(); kind != '"' && kind != '0' {
		return nil, dispatch.Invalid("id must be a string or a number")
	}
	if s.findRun(params.runID) != nil {
		return nil, dispatch.Invalid("the run with id %s has not ended", params.key())
	}
	options, folder, err := s.runOptions(params.commandSpec, params.Pty)
	if err != nil {
		return nil, err
	}
	aborted, abort := context.WithCancelCause(context.Background())
	r := &run{
		input:   flow.NewInput(maxQueuedInput, inputPatience),
		window:  flow.NewWindow(int(params.Window)),
		signals: make(chan syscall.Signal, 16),
		resizes: make(chan exec.Size, 1),
		abort:   abort,
	}
	s.mu.Lock()
	s.runs[params.key()] = r
	s.mu.Unlock()

	return dispatch.Later(func(ctx context.Context) (any, error) {
		defer s.endRun(params.runID, r)
		defer abort(nil)
		defer context.AfterFunc(ctx, func() { r.terminate(time.Duration(params.Grace) * time.Millisecond) })()

		options.Publish = params.Publish
		if params.Grace > 0 && options.Command != "" {
			options.Command = awaitChildren + options.Command
		}
		s.connectRun(aborted, &options, r, params.runID, folder)
		result, err := s.execute(aborted, options)
		if err != nil && aborted.Err() != nil {
			err = context.Cause(aborted)
		}
		return result, cmp.Or(ctx.Err(), err)
	}), nil
}

func (s *session) connectRun(ctx context.Context, options *exec.Options, r *run, id runID, folder workspace.Folder) {
	output := func(stream string) io.Writer {
		return r.window.Writer(ctx, func(piece []byte) error {
			return s.conn.Notify(ctx, "sandline/output", outputParams{id, stream, piece})
		})
	}
	options.Stdin, options.Stdout, options.Stderr = r.input, output("stdout"), output("stderr")
	options.Signals, options.Resizes = r.signals, r.resizes
	options.OnEvent = func(e exec.Event) { s.notify(ctx, "sandline/event", eventParams{id, s.record(folder, e)}) }
	options.OnNote = func(note string) { s.notify(ctx, "sandline/note", noteParams{id, note}) }
	var terminal *runID
	if options.Terminal != nil {
		options.AskRestart = s.restartAsker(r, id, folder)
		if s.client.Questions {
			terminal = &id
		}
	}
	options.AskHost, options.NoteWaiting = s.hostAsker(*options, folder, terminal), terminal == nil
}

func (s *session) findRun(id runID) *run {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.runs[id.key()]
}

func (s *session) endRun(id runID, r *run) {
	r.input.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.runs, id.key())
}

// execute runs a command until it, ctx or the session ends.
func (s *session) execute(ctx context.Context, options exec.Options) (answer runResult, err error) {
	err = s.work(ctx, func(ctx context.Context) error {
		result, err := exec.Run(ctx, options)
		answer.ExitCode = result.ExitCode
		if result.Signal != 0 {
			answer.Signal = cmp.Or(signalName(result.Signal), strconv.Itoa(int(result.Signal)))
		}
		if err != nil {
			err = errors.New(s.say(message.Of(err)))
		}
		return cmp.Or(ctx.Err(), err)
	})
	return answer, err
}
