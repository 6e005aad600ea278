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

	"sandline/exec/internal/proxy"
	"sandline/platform"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// launch is one sandbox, built from the settings as they were when it opened.
type launch struct {
	*running
	boundary *boundary.Sandbox
	// began is the state of the session's settings at that moment.
	began   *state
	box     *platform.Sandbox
	tasks   sync.WaitGroup
	ports   *ports
	secrets *secrets
	server  *proxy.Server
	// joined is the session's shared loopback, if the program is on it or would be.
	joined *sharedLoopback

	gitDenials  atomic.Pointer[boundary.GitDenials]
	huskyFolder atomic.Pointer[string] // the one that the user has let this launch fill
	made        madeSettings
	interrupted atomic.Bool // a signal ended a call before the guard received it
	// removeStartup, if set, removes the start-up file of an interactive shell.
	removeStartup func()
}

func (r *running) launch(parent context.Context, box *boundary.Sandbox) (result Result, err error) {
	l := &launch{running: r, boundary: box, began: r.settings.current()}
	project, _ := os.Stat(r.options.Settings.Dir) // nil if it is not there
	l.secrets = l.newSecrets(&r.sessionSecrets, l.givenEnvironment())
	defer l.secrets.close()
	if err := l.open(parent); err != nil {
		return Result{}, &StartError{err}
	}
	r.turn.beginning.Wait()
	defer l.watchIndex()()
	ctx, end := context.WithCancelCause(parent)
	streams := newStreams(l.secrets.watch(r.program), r.input, l.explainComplaint)
	defer func() {
		end(nil)
		l.box.Close()
		streams.finish()
		l.secrets.flush()
		l.tasks.Wait()
		l.nameNewSettings()
		if l.removeStartup != nil {
			l.removeStartup()
		}
		if err == nil && result.ExitCode != 0 {
			l.explainFailure()
			l.secrets.explainWant()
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
		err = platform.Moved(r.options.Settings.Dir)
	} else if errors.Is(cause, errRestart) {
		err = cause
	} else if cause != nil {
		err = ctx.Err()
	}
	return Result{exit.Code, exit.Signal}, err
}

func (l *launch) open(ctx context.Context) (err error) {
	if dir := l.options.Settings.TempDir; dir != "" {
		if err := makePrivateFolder(dir); err != nil {
			return message.New("run.temp-unusable", message.Text("dir", dir), message.Part("cause", message.Of(err))).Wrap(err)
		}
	}
	p := l.plan()
	if role := l.program.Role; role != nil && role.Adjust != nil {
		if err := role.Adjust(&p, l.boundary); err != nil {
			return err
		}
	}
	if err := l.secrets.addTo(&p); err != nil {
		return err
	}
	var loopback *platform.Loopback
	if l.joined = l.loopbackToJoin(); l.joined != nil {
		loopback = l.joined.Loopback
	}
	l.box, err = loopback.Open(ctx, p)
	if err != nil && slices.Contains(l.options.Settings.Env, "SANDBOX_RUNTIME=1") {
		return message.New("run.already-inside", message.Text("cause", firstLine(err))).Wrap(err)
	}
	return err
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
	if l.program.isShell() {
		l.addClaudeHint(&command)
	}
	if role := l.program.Role; role != nil && role.Prepare != nil {
		if err := role.Prepare(ctx, l.box, &command); err != nil {
			return err
		}
	}
	if info, err := os.Stat(command.Dir); err != nil || !info.IsDir() {
		return message.New("run.not-a-folder", message.Text("dir", command.Dir)).Err()
	}
	if l.program.isShell() && l.program.Terminal != nil {
		if err := l.markShell(&command); err != nil {
			return err
		}
	}
	if err := streams.attach(&command); err != nil {
		return err
	}
	if l.program.isShell() {
		l.note(l.greeting())
		l.secrets.greet()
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
	signals, resizes := l.program.Signals, l.program.Resizes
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
				_ = l.box.Resize(size)
			}
		}
	}
}
