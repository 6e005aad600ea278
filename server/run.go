package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"go.lsp.dev/protocol"

	"sandline/exec"
	"sandline/server/internal/dispatch"
	"sandline/server/internal/flow"
	"sandline/server/internal/workspace"
)

const (
	maxQueuedInput = 16 << 20
	inputPatience  = 5 * time.Second
)

// commandSpec says what to run and where.
type commandSpec struct {
	Command string            `json:"command"`
	Argv    []string          `json:"argv"`
	Cwd     string            `json:"cwd"`
	Env     map[string]string `json:"env"`
	Mode    string            `json:"mode"`
}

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
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		context.AfterFunc(aborted, cancel)
		context.AfterFunc(ctx, func() { abort(nil) })

		options.Publish = params.Publish
		s.connectRun(ctx, &options, r, params.runID, folder)
		result, err := s.execute(ctx, options)
		if err != nil && aborted.Err() != nil {
			err = context.Cause(aborted)
		}
		return result, err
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
	options.OnNote = func(message string) { s.notify(ctx, "sandline/note", noteParams{id, message}) }
	if options.Terminal != nil {
		options.AskRestart = s.askRestart
	}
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

// runOptions leaves the buffers out: what is not saved must not widen a sandbox.
func (s *session) runOptions(spec commandSpec, pty *terminalSize) (exec.Options, workspace.Folder, error) {
	if err := cmp.Or(spec.check(pty != nil), pty.check()); err != nil {
		return exec.Options{}, workspace.Folder{}, dispatch.Invalid("%v", err)
	}
	start, err := s.folderArgument(spec.Cwd)
	if err != nil {
		return exec.Options{}, workspace.Folder{}, err
	}
	// The real path counts, so that a link in a trusted folder cannot lend its trust.
	cwd := start.Real
	folder, inWorkspace := s.workspace.FolderOf(cwd)
	if !inWorkspace {
		folder = start
	}
	options := exec.Options{
		Settings: s.options.Settings, WorkDir: cwd, Trust: inWorkspace && s.client.Trusted,
		Command: spec.Command, Argv: spec.Argv, Mode: spec.Mode, AskHost: s.askHost,
	}
	options.Settings.Dir = folder.Real
	added := map[string]string{}
	if pty != nil {
		options.Terminal = &exec.Terminal{Size: exec.Size(*pty)}
		added["TERM"] = "xterm-256color"
	}
	maps.Copy(added, spec.Env)
	options.Settings.Env = withVariables(options.Settings.Env, added)
	return options, folder, nil
}

func (spec commandSpec) check(interactive bool) error {
	switch {
	case spec.Command != "" && len(spec.Argv) > 0:
		return errors.New("give either command or argv, not both")
	case spec.Command == "" && len(spec.Argv) == 0 && !interactive:
		return errors.New("give a command or an argv; only a run with a pty may leave both out")
	}
	for name := range spec.Env {
		if name == "" || strings.Contains(name, "=") {
			return fmt.Errorf("env: %q is not the name of a variable", name)
		}
	}
	return nil
}

func withVariables(env []string, added map[string]string) []string {
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		_, replaced := added[name]
		return replaced
	})
	for name, value := range added {
		env = append(env, name+"="+value)
	}
	return env
}

// execute runs a command until it, ctx or the session ends.
func (s *session) execute(ctx context.Context, options exec.Options) (answer runResult, err error) {
	err = s.work(ctx, func(ctx context.Context) error {
		result, err := exec.Run(ctx, options)
		answer.ExitCode = result.ExitCode
		if result.Signal != 0 {
			answer.Signal = cmp.Or(signalName(result.Signal), strconv.Itoa(int(result.Signal)))
		}
		return cmp.Or(ctx.Err(), err)
	})
	return answer, err
}
