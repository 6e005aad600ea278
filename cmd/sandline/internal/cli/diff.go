package cli

import (
	"io"

	"github.com/spf13/cobra"

	"sandline/cmd/sandline/internal/audit"
	"sandline/cmd/sandline/internal/revision"
	"sandline/policy"
)

func (a *app) diffCommand() *cobra.Command {
	format, asJSON := "text", false
	cmd := &cobra.Command{
		Use:   "diff [REV]",
		Short: "Say how the boundary differs from a git revision",
		Long: `Compare what the settings in the working tree let through with what they let
through at a git revision, HEAD by default. Meaning is compared, not text.

The exit status is 1 if the boundary widened.`,
		Example:           "  sandline diff origin/main --repo-only --format markdown",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(_ *cobra.Command, args []string) error {
			if asJSON {
				format = "json"
			}
			return a.diff(append(args, "HEAD")[0], format)
		},
	}
	addChoiceFlag(cmd, &format, "format", "print the changes in this format", "text", "markdown", "json")
	cmd.Flags().BoolVar(&asJSON, "json", false, "the same as --format json")
	a.addOSFlag(cmd)
	return cmd
}

func (a *app) diff(rev, format string) error {
	in, err := a.input()
	if err != nil {
		return err
	}
	root, err := revision.Root(in.Dir)
	if err != nil {
		return err
	}
	past, err := revision.Open(in.Disk, root, rev)
	if err != nil {
		return err
	}
	earlier := in
	earlier.Disk = past
	changes := policy.Load(in).DiffFrom(policy.Load(earlier))
	if err := past.Close(); err != nil {
		return err
	}
	switch format {
	case "json":
		err = a.printJSON(a.view(in).DiffJSON(rev, changes))
	case "markdown":
		_, err = io.WriteString(a.stdout, changes.Markdown(rev))
	default:
		_, err = io.WriteString(a.stdout, a.view(in).DiffText(rev, changes))
	}
	if err == nil && audit.Widenings(changes) > 0 {
		return exitError{status: exitFindings}
	}
	return err
}
