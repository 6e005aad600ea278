package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/spf13/cobra"

	"sandline/cmd/sandline/internal/console"
	"sandline/exec"
	"sandline/policy"
)

// sandboxedRun is what run and shell have in common.
type sandboxedRun struct {
	options    exec.Options
	shell      bool
	eventsFile string
	// start, if set, is called in place of exec.Run.
	start func(context.Context, exec.Options) (exec.Result, error)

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
	o := &r.options
	if o.Settings, err = a.input(); err != nil {
		return err
	}
	for i, dir := range o.AddDirs {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(o.Settings.Dir, dir)
		}
		if o.AddDirs[i], err = realFolder(dir); err != nil {
			return fmt.Errorf("--add-dir: %w", err)
		}
	}
	if r.eventsFile != "" {
		events, err := os.OpenFile(r.eventsFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
		if err != nil {
			return fmt.Errorf("--events: %w", err)
		}
		defer events.Close()
		o.OnEvent, o.EventsFile = r.recordTo(events), storedAt(events)
	}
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

func (r *sandboxedRun) runOnConsole(ctx context.Context, a *app) (exec.Result, error) {
	c := console.Open(a.stdin, a.stdout, a.stderr)
	defer c.Close()
	r.console = c
	o := r.options
	o.Stdin, o.Stdout, o.Stderr, o.OnNote = c.Stdin, c.Stdout, c.Stderr, c.Note
	o.Signals, o.Resizes = r.relaySignals()
	if c.Raw() {
		o.Terminal = &exec.Terminal{Size: r.size(), SeparateStderr: c.Stderr != c.Stdout}
	}
	if c.CanAsk() {
		o.AskHost = r.askHost
	}
	if c.Raw() && r.shell {
		o.AskRestart = r.askRestart
	}
	if r.start != nil {
		return r.start(ctx, o)
	}
	return exec.Run(ctx, o)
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

func (r *sandboxedRun) recordTo(file *os.File) func(exec.Event) {
	encoder := json.NewEncoder(file)
	encoder.SetEscapeHTML(false)
	failed := false
	return func(event exec.Event) {
		if err := encoder.Encode(event); err != nil && !failed {
			failed = true
			r.console.Note("--events is incomplete: " + err.Error())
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

func (r *sandboxedRun) askHost(ctx context.Context, q exec.HostQuestion) exec.HostAnswer {
	lasting := "for this run"
	if r.shell {
		lasting = "for this shell"
	}
	choices := []console.Choice{{Key: "y", Label: "this time"}, {Key: "s", Label: lasting}}
	if q.CanSave {
		choices = append(choices, console.Choice{Key: "a", Label: "always"})
	}
	choices = append(choices, console.Choice{Key: "n", Label: "deny"})
	switch r.console.Ask(ctx, fmt.Sprintf("Allow a connection to %s, port %d?", q.Host, q.Port), choices) {
	case "y":
		return exec.AllowOnce
	case "s":
		return exec.AllowForRun
	case "a":
		return exec.AllowAlways
	}
	return exec.Deny
}

func (r *sandboxedRun) askRestart(ctx context.Context, reason string) bool {
	return r.console.Ask(ctx, reason+" Restart the shell, ending all that runs in it?",
		[]console.Choice{{Key: "r", Label: "restart"}, {Key: "n", Label: "not now"}}) == "r"
}
