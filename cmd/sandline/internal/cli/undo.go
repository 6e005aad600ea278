package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"sandline/cmd/internal/term"
	"sandline/cmd/sandline/internal/console"
	"sandline/cmd/sandline/internal/undo"
	"sandline/exec"
	"sandline/exec/checkpoint"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

type undoFlags struct{ list, dryRun, yes, json bool }

func (a *app) undoCommand() *cobra.Command {
	var flags undoFlags
	cmd := &cobra.Command{
		Use:   "undo [ID]",
		Short: "Take back what a command did to the project",
		Long: `Put the project's files and git's state back as they were before one command. With no ID,
that is the newest command that changed anything. Files that changed later are left alone.

Commands are recorded under "sandline claude", and under "run" and "shell" with --undo.
The exit status is 1 if nothing was restored for want of a yes, or a file could not be written.`,
		Example: "  sandline undo --list\n  sandline undo\n  sandline undo 12 --yes",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in, err := a.input()
			if err != nil {
				return err
			}
			if os.Getenv("SANDLINE") != "" {
				return message.New("undo.inside").Err()
			}
			if project := checkpoint.Nearest(boundary.Load(in).StateDir(), in.Dir); project != in.Dir {
				in.Dir = project
				a.say(message.New("undo.project", message.Text("dir", project)))
			}
			store, err := exec.Checkpoints(in)
			if err != nil {
				return err
			}
			id := append(args, "")[0]
			if flags.list {
				return a.listCheckpoints(cmd.Context(), store, id, flags)
			}
			return a.undo(cmd.Context(), store, id, flags)
		},
	}
	cmd.Flags().BoolVar(&flags.list, "list", false, "list the commands that changed the project, or with ID every file of one")
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "show what would be restored, and change nothing")
	cmd.Flags().BoolVarP(&flags.yes, "yes", "y", false, "restore without asking")
	cmd.Flags().BoolVar(&flags.json, "json", false, "print JSON")
	cmd.MarkFlagsMutuallyExclusive("list", "dry-run")
	cmd.MarkFlagsMutuallyExclusive("list", "yes")
	return cmd
}

func (r *sandboxedRun) addUndoFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&r.options.Undo, "undo", false, "take checkpoints, so that 'sandline undo' can take a command back")
}

func (a *app) undoText() undo.Text {
	return undo.Text{To: a.stdout, Style: term.StyleFor(a.stdout), Printer: a.printer()}
}

func (a *app) listCheckpoints(ctx context.Context, store *checkpoint.Store, id string, flags undoFlags) error {
	checkpoints, err := store.List(ctx)
	if err == nil && id != "" {
		var one checkpoint.Checkpoint
		one, err = store.Get(id)
		checkpoints = []checkpoint.Checkpoint{one}
	}
	if err != nil {
		return err
	}
	notKept := store.NotKept(ctx)
	if flags.json {
		return a.printJSON(undo.ListOf(checkpoints, notKept))
	}
	a.undoText().List(checkpoints, notKept, id != "")
	return nil
}

func (a *app) undo(ctx context.Context, store *checkpoint.Store, id string, flags undoFlags) error {
	plan, err := store.Plan(ctx, id)
	if err != nil {
		return err
	}
	if !flags.json {
		a.undoText().Plan(plan)
	}
	if flags.dryRun || len(plan.Files) == 0 || !flags.yes && (flags.json || !a.confirmUndo(ctx)) {
		if flags.json {
			err = a.printJSON(undo.Planned(plan))
		}
		if err == nil && !flags.dryRun && len(plan.Files) > 0 {
			return exitError{exitFindings, message.New("undo.not-confirmed", message.Text("id", plan.Checkpoint.ID)).Err()}
		}
		return err
	}
	// A signal stops the restore between two files, so that what it did is recorded.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	result, err := store.Restore(ctx, plan)
	if ctx.Err() != nil {
		err = message.New("undo.stopped", message.Text("id", plan.Checkpoint.ID)).Err()
	}
	if err != nil {
		return err
	}
	if flags.json {
		err = a.printJSON(undo.Restored(plan, result))
	} else {
		a.undoText().Result(plan, result)
	}
	if err == nil && result.HasFailures() {
		return exitError{status: exitFindings}
	}
	return err
}

func (a *app) confirmUndo(ctx context.Context) bool {
	c := console.Open(a.stdin, a.stdout, a.stderr)
	defer c.Close()
	c.Printer = a.printer()
	choices := []console.Choice{{Key: "y", Label: a.text(message.New("undo.choice-restore"))}, {Key: "n", Label: a.text(message.New("undo.choice-cancel"))}}
	return c.Ask(ctx, a.text(message.New("undo.question")), choices) == "y"
}
