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
	"sandline/exec/consent"
	"sandline/exec/display"
	"sandline/exec/editorlink"
	"sandline/exec/event"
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
	decision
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
	// about and project say what runs where, and ports which of this machine's it holds.
	about   editorlink.About
	project workspace.Folder
	ports   []int
	// request ends when the client asks the run to end, and ended is closed once it has.
	request atomic.Pointer[context.Context]
	ended   chan struct{}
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
	j, err := s.newJob(params.commandSpec, params.Pty)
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
		about:   editorlink.About{Kind: "run", Started: time.Now()},
		project: j.folder,
		ports:   params.Publish,
		ended:   make(chan struct{}),
	}
	s.mu.Lock()
	s.runs[params.key()] = r
	s.mu.Unlock()
	s.noteActivity()

	return dispatch.Later(func(ctx context.Context) (any, error) {
		defer s.endRun(params.runID, r)
		defer abort(nil)
		defer context.AfterFunc(ctx, func() { r.terminate(time.Duration(params.Grace) * time.Millisecond) })()

		r.request.Store(&ctx)
		s.awaitPorts(aborted, r)
		if j.options.Publish = params.Publish; params.Grace > 0 {
			awaitEveryProcess(&j.program)
		}
		s.connectRun(aborted, j, r, params.runID)
		result, err := s.execute(aborted, j)
		if err != nil && aborted.Err() != nil {
			err = context.Cause(aborted)
		}
		return result, cmp.Or(ctx.Err(), err)
	}), nil
}

func (s *session) connectRun(ctx context.Context, j *job, r *run, id runID) {
	output := func(stream string) io.Writer {
		return r.window.Writer(ctx, func(piece []byte) error {
			return s.conn.Notify(ctx, "sandline/output", outputParams{id, stream, piece})
		})
	}
	p := &j.program
	p.Stdin, p.Stdout, p.Stderr = r.input, output("stdout"), output("stderr")
	p.Signals, p.Resizes, p.Restartable = r.signals, r.resizes, p.Terminal != nil
	note := func(note string) { s.notify(ctx, "sandline/note", noteParams{id, note}) }
	j.options.OnEvent = s.listener(j, func(d decision) { s.notify(ctx, "sandline/event", eventParams{id, d}) }, note)
	var terminal *runID
	if p.Terminal != nil && s.client.Questions {
		terminal = &id
	}
	ask := s.asker(j.folder, terminal)
	j.options.Ask = func(ctx context.Context, q consent.Question) consent.Answer {
		if q.Kind == consent.Restart {
			return s.askRestart(ctx, r, id, j.folder)
		}
		if terminal == nil && q.Kind == consent.Host {
			note(s.say(message.New("run.waiting", message.Text("target", addressOf(q)))))
		}
		return ask(ctx, q)
	}
}

// listener passes on a job's distinct decisions, and its notes.
func (s *session) listener(j *job, decided func(decision), note func(string)) func(event.Event) {
	printer := message.Printer{Language: message.LanguageOf(j.options.Settings.Language)}
	var latest editorlink.Report
	keep := func(e event.Event) {
		if report, wanted := editorlink.ReportOf(e, printer); wanted && report != latest {
			latest = report
			s.takeReport(j.folder, report)
		}
	}
	lines := display.Lines(printer, func(line display.Line) { decided(s.decisionOf(block{latest, j.folder}, line)) })
	return display.All(keep, lines, display.Notes(printer, note))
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
	close(r.ended)
	s.noteActivity()
}

// execute runs a command until it, ctx or the session ends.
func (s *session) execute(ctx context.Context, j *job) (answer runResult, err error) {
	err = s.work(ctx, func(ctx context.Context) error {
		result, err := exec.Run(ctx, j.options, j.program)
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
