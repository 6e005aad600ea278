package cli

import (
	"context"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/spf13/cobra"

	"sandline/cmd/sandline/internal/console"
	"sandline/exec"
	"sandline/exec/advice"
	"sandline/exec/consent"
	"sandline/exec/display"
	"sandline/exec/editorlink"
	"sandline/exec/event"
	"sandline/policy"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// sandboxedRun is what run and shell have in common.
type sandboxedRun struct {
	options    exec.Options
	program    exec.Program
	shell      bool
	eventsFile string
	// start, if set, is called in place of exec.Run.
	start func(context.Context, exec.Options, exec.Program) (exec.Result, error)

	console     *console.Console
	interrupted atomic.Int32 // the last signal that asked us to end
}

func (r *sandboxedRun) addFlags(cmd *cobra.Command) {
	o, flags := &r.options, cmd.Flags()
	addChoiceFlag(cmd, &o.Mode, "mode", "the permission mode, which decides on unlisted hosts", policy.Modes()...)
	flags.StringArrayVar(&o.AddDirs, "add-dir", nil, "let the command write to `DIR` too (repeatable)")
	flags.BoolVar(&o.Trust, "trust", false, "let this repository's settings widen the sandbox")
	flags.StringVar(&r.eventsFile, "events", "", "append connections and blocked writes to `FILE`, as JSON lines")
	flags.IntSliceVar(&o.Publish, "publish", nil, "serve the sandbox's `PORT` on this machine's loopback (repeatable)")
	flags.BoolVar(&o.NoGuard, "no-guard", false, "protect files by mounts alone, for tools that start their own sandbox")
	_ = cmd.MarkFlagDirname("add-dir")
}

func (r *sandboxedRun) execute(ctx context.Context, a *app) (err error) {
	defer debug.SetGCPercent(debug.SetGCPercent(250)) // a start allocates just enough for one needless collection
	o := &r.options
	if o.Settings, err = a.input(); err != nil {
		return err
	}
	for i, dir := range o.AddDirs {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(o.Settings.Dir, dir)
		}
		if o.AddDirs[i], err = realFolder(dir); err != nil {
			return flagError("--add-dir", err)
		}
	}
	if r.eventsFile != "" {
		events, err := os.OpenFile(r.eventsFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
		if err != nil {
			return flagError("--events", err)
		}
		defer events.Close()
		o.OnEvent, o.EventsFile = display.Lines(a.printer(), r.recordTo(events)), storedAt(events)
	}
	o.Adviser = advice.Adviser{Settings: o.Settings, Trust: o.Trust}
	result, err := r.runOnConsole(ctx, a)
	if err != nil {
		return exitError{exitNoSandbox, err}
	}
	// Whatever the command made of a signal, a script must not take the run for a success.
	if cause := int(r.interrupted.Load()); cause != 0 && result.ExitCode == 0 {
		result.ExitCode = 128 + cause
	}
	console.DieBy(result.Signal)
	return exitError{status: result.ExitCode}
}

func flagError(flag string, err error) error {
	return message.New("console.flag-error", message.Text("flag", flag), message.Part("cause", message.Of(err))).Wrap(err)
}

func (r *sandboxedRun) runOnConsole(ctx context.Context, a *app) (exec.Result, error) {
	c := console.Open(a.stdin, a.stdout, a.stderr)
	defer c.Close()
	r.console, c.Printer = c, a.printer()
	o, p := r.options, r.program
	p.Stdin, p.Stdout, p.Stderr = c.Stdin, c.Stdout, c.Stderr
	p.Signals, p.Resizes = r.relaySignals()
	if c.Raw() {
		p.Terminal, p.Restartable = &exec.Terminal{Size: r.size(), SeparateStderr: c.Stderr != c.Stdout}, r.shell
	}
	if c.CanAsk() {
		o.Ask = r.ask
	}
	// A script's command has no person to wait for, unless that command is Claude Code.
	if c.Raw() || r.start != nil {
		defer r.joinEditors(&o).Close()
	}
	if r.start != nil {
		return r.start(ctx, o, p)
	}
	o.OnEvent = display.All(o.OnEvent, display.Notes(c.Printer, c.Note))
	if c.Raw() {
		o.OnEvent = display.All(o.OnEvent, func(e event.Event) {
			if e.Kind == event.Question && e.Question.Kind == consent.Restart && e.Answer.Allows() {
				c.Reset()
			}
		})
		return r.runAndOfferGrants(ctx, a, o, p)
	}
	return exec.Run(ctx, o, p)
}

// joinEditors lists the session in the user's editors, and has it ask there too.
func (r *sandboxedRun) joinEditors(o *exec.Options) *editorlink.Link {
	about := editorlink.About{Kind: "run", Dir: o.Settings.Dir, Terminal: o.Ask != nil}
	if r.shell {
		about.Kind = "shell"
	} else if r.start != nil {
		about.Kind = "claude"
	}
	link := editorlink.Join(boundary.Load(o.Settings).StateDir(), about, r.console.Printer)
	o.OnEvent = display.All(o.OnEvent, link.Emit)
	if about.Terminal {
		o.Ask = link.Beside(o.Ask)
	} else if link.HasEditors() {
		o.Ask = link.Ask
	}
	return link
}

func (r *sandboxedRun) size() exec.Size {
	cols, rows := r.console.Size()
	return exec.Size{Cols: cols, Rows: rows}
}

func (r *sandboxedRun) relaySignals() (<-chan syscall.Signal, <-chan exec.Size) {
	signals, resizes := make(chan syscall.Signal), make(chan exec.Size)
	r.console.RelaySignals(func(signal syscall.Signal) {
		if signal == syscall.SIGTERM && r.shell {
			signal = syscall.SIGHUP // interactive shells ignore SIGTERM
		}
		switch signal {
		case syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM:
			r.interrupted.Store(int32(signal))
		}
		signals <- signal
	}, func() { resizes <- r.size() })
	return signals, resizes
}

func (r *sandboxedRun) recordTo(file *os.File) func(display.Line) {
	failed := false
	return func(line display.Line) {
		if err := message.WriteJSONLine(file, line); err != nil && !failed {
			failed = true
			r.console.Note(r.console.Printer.Text(message.New("console.events-incomplete", message.Text("cause", err.Error()))))
		}
	}
}

// storedAt gives an open file's path, or "" for a stream such as a pipe or /dev/stdout.
func storedAt(file *os.File) string {
	name, err := filepath.Abs(file.Name())
	if info, statErr := file.Stat(); err != nil || statErr != nil || !info.Mode().IsRegular() {
		return ""
	}
	for _, stream := range []string{"/dev/std", "/dev/fd/", "/proc/"} {
		if strings.HasPrefix(name, stream) {
			return ""
		}
	}
	return filepath.ToSlash(name)
}
