package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"sandline/cmd/sandline/internal/session"
	"sandline/cmd/sandline/internal/shim"
	"sandline/exec"
	"sandline/exec/claude"
	"sandline/policy/message"
)

func (a *app) claudeCommand() *cobra.Command {
	var run sandboxedRun
	var program string
	var show, accept, discard bool
	cmd := &cobra.Command{
		Use:   "claude [flags] [-- ARGUMENT...]",
		Short: "Run Claude Code itself in the sandbox",
		Long: "Run Claude Code with its file tools, hooks, servers and every command inside the boundary of its settings.\n" +
			"Arguments after -- are its own. The exit status is its own too, or 125 if no sandbox could be started.\n" +
			"Changes to settings that it is asked to save wait for your consent.",
		Example: "  sandline claude\n  sandline claude -- --continue\n  sandline claude --events blocks.jsonl -- -p 'Fix the tests'",
		RunE: func(cmd *cobra.Command, args []string) error {
			if show || accept || discard {
				return a.reviewChanges(accept, discard)
			}
			if os.Getenv("SANDLINE") != "" {
				return exitError{exitNoSandbox, message.New("claude.not-in-shell").Err()}
			}
			found, err := shim.Find(program)
			if err != nil {
				return exitError{exitNoSandbox, err}
			}
			run.program.Argv, run.options.Release = append([]string{found}, args...), currentVersion()
			run.options.Launcher = launcherOf(cmd)
			run.start = func(ctx context.Context, o exec.Options, p exec.Program) (exec.Result, error) {
				defer run.interrupted.Store(0) // the status is Claude Code's own
				a.askThroughSDK(&o, &p)
				return session.Run(ctx, session.Terminal{Console: run.console, Printer: a.printer()}, o, p)
			}
			return run.execute(cmd.Context(), a)
		},
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&program, "program", "claude", "the `PATH` of Claude Code")
	flags.BoolVar(&show, "changes", false, "show the changes to settings that wait for your consent")
	flags.BoolVar(&accept, "accept", false, "make those changes")
	flags.BoolVar(&discard, "discard", false, "forget those changes")
	cmd.MarkFlagsMutuallyExclusive("changes", "accept", "discard")
	run.addFlags(cmd)
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w (Claude Code's own flags go after --; see 'sandline claude --help')", err)
	})
	return cmd
}

// launcherOf repeats the flags that a session was started with.
func launcherOf(cmd *cobra.Command) string {
	words := []string{"sandline claude"}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			values = list.GetSlice()
		}
		for _, value := range values {
			words = append(words, strings.TrimSuffix("--"+flag.Name+"="+message.ShellWord(value), "=true"))
		}
	})
	return strings.Join(append(words, "--"), " ")
}

func (a *app) reviewChanges(accept, discard bool) error {
	in, err := a.input()
	if err != nil {
		return err
	}
	review, err := session.Waiting(in)
	if err != nil {
		return err
	}
	if review.Empty() {
		fmt.Fprintln(a.stdout, a.printer().Text(message.New("claude.nothing-waits")))
		return nil
	}
	fmt.Fprint(a.stdout, review.Text(a.stdout))
	outcome := message.New("claude.how-to-accept")
	switch {
	case accept:
		outcome, err = message.New("claude.accepted"), review.Accept()
	case discard:
		outcome, err = message.New("claude.discarded"), review.Discard()
	}
	if err == nil {
		fmt.Fprintln(a.stdout, a.printer().Text(outcome))
	}
	return err
}

// inPlace lets a hook or server that is wrapped in "sandline run" work under "sandline claude" too.
func (r *sandboxedRun) inPlace(a *app) error {
	if !claude.Inside() {
		return nil
	}
	r.program.WorkDir = a.dir
	return r.program.Exec()
}
