package exec

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"sandline/platform"
	"sandline/policy"
	"sandline/policy/message"
)

// errRestart ends a launch at the user's request, so that another can follow.
var errRestart = errors.New("restart")

// Run runs a command in the sandbox and waits for it and all that it started.
//
// If nothing ran, the error is a [*StartError]. If ctx ends, the command is
// killed and the error is that of ctx. Any other error means that the sandbox
// stopped the command, as it does on losing a protection.
func Run(ctx context.Context, options Options) (Result, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := &session{options: &options, report: newReporter(&options), input: newInput(options.Stdin, ctx.Done())}
	s.settings = newSettings(&options, s.report)
	if err := s.settings.start(); err != nil {
		return Result{}, &StartError{err}
	}
	defer s.settings.stop()
	s.gate = newGate(s.settings, s.report, &options)
	defer s.gate.close()
	if options.Terminal != nil {
		s.size = options.Terminal.Size
	}
	for {
		result, err := s.launch(ctx)
		if !errors.Is(err, errRestart) {
			return result, err
		}
	}
}

// session is what lasts from one launch of the command to the next.
type session struct {
	options  *Options
	settings *settings
	gate     *gate
	report   *reporter
	input    *input
	size     Size
	// publishedLater are the ports that the user published in mid-run.
	publishedLater []int
}

// launch is one sandbox, built from the settings as they were when it opened.
type launch struct {
	*session
	boundary *boundary
	box      *platform.Sandbox
	tasks    sync.WaitGroup
	ports    *ports

	gitDenials  atomic.Pointer[policy.GitDenials]
	interrupted atomic.Bool // a signal ended a call before the guard received it
	// removeStartup, if set, removes the start-up file of an interactive shell.
	removeStartup func()
}

func (s *session) launch(parent context.Context) (result Result, err error) {
	l := &launch{session: s, boundary: s.settings.current(), ports: newPorts()}
	project, _ := os.Stat(s.options.Settings.Dir) // nil if it is not there
	if err := l.open(parent); err != nil {
		return Result{}, &StartError{err}
	}
	ctx, end := context.WithCancelCause(parent)
	streams := newStreams(s.options, s.input, l.explainComplaint)
	defer func() {
		end(nil)
		l.box.Close()
		streams.finish()
		l.tasks.Wait()
		if l.removeStartup != nil {
			l.removeStartup()
		}
		if err == nil && result.ExitCode != 0 {
			l.explainFailure()
			l.noteInterruption()
		}
	}()
	if err := l.start(ctx, streams); err != nil {
		return Result{}, &StartError{err}
	}
	l.tasks.Go(func() { l.control(ctx) })
	l.tasks.Go(func() { l.followSettings(ctx, end) })
	l.tasks.Go(func() { l.stopIfMoved(ctx, end, project) })
	exit, err := l.box.Wait()
	if cause := context.Cause(ctx); errors.Is(cause, errMoved) {
		err = l.movedError()
	} else if errors.Is(cause, errRestart) {
		err = cause
	} else if cause != nil {
		err = ctx.Err()
	}
	return Result{exit.Code, exit.Signal}, worded(err)
}

func (l *launch) open(ctx context.Context) (err error) {
	if dir := l.options.Settings.TempDir; dir != "" {
		if err := makePrivateFolder(dir); err != nil {
			return message.New("run.temp-unusable", message.Text("dir", dir), message.Part("cause", message.Of(err))).Wrap(err)
		}
	}
	spec := l.spec()
	if role := l.options.claude; role != nil {
		if err := role.adjust(l, &spec); err != nil {
			return err
		}
	}
	l.box, err = platform.Open(ctx, spec)
	if err != nil && slices.Contains(l.options.Settings.Env, "SANDBOX_RUNTIME=1") {
		return message.New("run.already-inside", message.Text("cause", firstLine(err))).Wrap(err)
	}
	return worded(err)
}

// firstLine leaves out an error's remedy, which would be for the machine.
func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

func (l *launch) start(ctx context.Context, streams *streams) error {
	if err := l.serveNetwork(ctx); err != nil {
		return err
	}
	command := l.command()
	if l.options.isShell() {
		l.addClaudeHint((*environment)(&command.Env))
	}
	if role := l.options.claude; role != nil {
		if err := role.prepare(ctx, l, &command); err != nil {
			return err
		}
	}
	if info, err := os.Stat(command.Dir); err != nil || !info.IsDir() {
		return message.New("run.not-a-folder", message.Text("dir", command.Dir)).Err()
	}
	if l.options.isShell() && l.options.Terminal != nil {
		if err := l.markShell(&command); err != nil {
			return err
		}
	}
	if err := streams.attach(&command); err != nil {
		return err
	}
	if l.options.isShell() {
		l.report.note(l.greeting())
	}
	terminal, err := l.box.Start(command)
	if err == nil {
		streams.started(terminal, l.offerPorts(ctx, terminal))
	}
	return err
}

// control passes on signals and sizes, and kills the command when ctx ends.
// Its calls fail only once the command has ended, which Wait reports.
func (l *launch) control(ctx context.Context) {
	signals, resizes := l.options.Signals, l.options.Resizes
	for {
		select {
		case <-ctx.Done():
			l.box.Close()
			return
		case signal, open := <-signals:
			if !open {
				signals = nil
			} else if signal != syscall.Signal(0) {
				_ = l.box.Signal(signal)
			}
		case size, open := <-resizes:
			if !open {
				resizes = nil
			} else {
				l.size = size
				_ = l.box.Resize(platform.Size(size))
			}
		}
	}
}
