package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"sandline/cmd/internal/term"
	"sandline/exec/advice"
	"sandline/policy"
	"sandline/policy/message"
)

type tidyFlags struct{ write, merge, unused bool }

func (a *app) tidyCommand() *cobra.Command {
	var flags tidyFlags
	cmd := &cobra.Command{
		Use:   "tidy",
		Short: "Shorten the list of allow rules",
		Long: `List the allow rules that a broader one covers, that can never match, or that name a
server or path that is gone. Removing them allows no more than before.

Two further changes are made only on request, since they change what prompts.`,
		Example: `  sandline tidy
  sandline tidy --write
  sandline tidy --merge --unused --write`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.tidy(cmd.Context(), flags) },
	}
	cmd.Flags().BoolVar(&flags.write, "write", false, "save the result")
	cmd.Flags().BoolVar(&flags.merge, "merge", false, "also merge one-off rules into prefixes, which allow more")
	cmd.Flags().BoolVar(&flags.unused, "unused", false, "also remove rules that no call in the transcripts matched")
	return cmd
}

func (a *app) tidy(ctx context.Context, flags tidyFlags) error {
	in, err := a.input()
	if err != nil {
		return err
	}
	p, options := loadProject(in), policy.TidyOptions{Merge: flags.merge}
	if flags.unused {
		if options.Unused, err = a.readHistory(ctx, p.Snapshot, policy.HistoryOptions{}); err != nil {
			return err
		}
		if options.Unused.Calls == 0 {
			a.say(message.New("tidy.no-history"))
		} else if len(options.Unused.Gaps) > 0 {
			a.say(message.New("tidy.history-gaps"))
		}
	}
	result, err := p.Tidy(options)
	if err != nil {
		return err
	}
	a.listTidying(p, result, options)
	before, after := result.Before, result.After
	switch {
	case before == after:
		a.print(message.New("tidy.nothing", message.Number("count", before)))
	case flags.write:
		if err := advice.Save(p.Snapshot, result.Edits()...); err != nil {
			return err
		}
		a.print(message.New("tidy.went", message.Number("before", before), message.Number("after", after)))
	default:
		a.print(message.New("tidy.would-go", message.Number("before", before), message.Number("after", after)))
	}
	if !flags.unused && after > 0 {
		a.print(message.New("tidy.unused-offer"))
	}
	return nil
}

func (a *app) listTidying(p project, result policy.Tidying, options policy.TidyOptions) {
	merged, prefixes := 0, len(result.Merges)
	for _, step := range result.Merges {
		merged += len(step.Remove)
	}
	a.listSteps(p, message.New("tidy.redundant-heading", message.Number("count", len(result.Redundant))), result.Redundant)
	if options.Unused != nil {
		a.listSteps(p, message.New("tidy.unused-heading", message.Number("count", len(result.Unused)), message.Number("calls", options.Unused.Calls)), result.Unused)
	}
	if options.Merge {
		a.listSteps(p, message.New("tidy.merge-heading", message.Number("count", merged), message.Number("prefixes", prefixes)), result.Merges)
		return
	}
	offers := make([]policy.TidyStep, prefixes)
	for i, step := range result.Merges {
		offers[i] = policy.TidyStep{Add: step.Add, Why: step.Why}
	}
	a.listSteps(p, message.New("tidy.merge-offer", message.Number("count", merged), message.Number("prefixes", prefixes)), offers)
}

func (a *app) listSteps(p project, heading message.Message, steps []policy.TidyStep) {
	if len(steps) == 0 {
		return
	}
	style, file := term.StyleFor(a.stdout), ""
	short := func(text string) string { return message.Escape(a.printer().Shorten(text)) }
	fmt.Fprintln(a.stdout, style.Bold(a.text(heading)))
	for _, step := range steps {
		why := "  " + style.Dim(message.Escape(step.Why))
		if len(step.Remove) > 0 && step.Remove[0].Location.File != file {
			file = step.Remove[0].Location.File
			fmt.Fprintln(a.stdout, "  "+message.Escape(p.short(file)))
		}
		if step.Add != "" {
			fmt.Fprintln(a.stdout, "  "+style.Green("+ "+short(step.Add))+why)
			why = ""
		}
		for _, r := range step.Remove {
			fmt.Fprintln(a.stdout, "  "+style.Red("- "+short(r.Text))+why)
		}
	}
	fmt.Fprintln(a.stdout)
}
