package cli

import (
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"sandline/cmd/sandline/internal/audit"
	"sandline/policy"
	"sandline/policy/message"
)

type diffFlags struct {
	format, managed           string
	asJSON, recursive, strict bool
}

func (a *app) diffCommand() *cobra.Command {
	flags := diffFlags{format: "text"}
	cmd := &cobra.Command{
		Use:   "diff [REV] [FOLDER...]",
		Short: "Say how the boundary differs from a git revision, or under a policy",
		Long: `Compare what the working tree lets through with what it let through at a git
revision, HEAD by default. "main..." is the commit at which this branch left main.
Meaning is compared, not text, in this project and in those nested in it.

With --managed, compare today's boundary with the one under that managed policy.

The exit status is 1 if the boundary widened.`,
		Example: `  sandline diff origin/main... --repo-only --format markdown
  sandline diff --managed policy.json --recursive ~/src`,
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE:              func(_ *cobra.Command, args []string) error { return a.diff(flags, args) },
	}
	addChoiceFlag(cmd, &flags.format, "format", "print the changes in this format", "text", "markdown", "json")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "the same as --format json")
	cmd.Flags().StringVar(&flags.managed, "managed", "", "compare with the boundary under this `file` as the managed settings")
	cmd.Flags().BoolVarP(&flags.recursive, "recursive", "r", false, "compare every project below each folder, in any repository")
	cmd.Flags().BoolVar(&flags.strict, "strict", false, "also fail if something could not be read")
	a.addOSFlag(cmd)
	return cmd
}

func (a *app) diff(flags diffFlags, args []string) error {
	c, err := a.comparison(flags, args)
	if err != nil {
		return err
	}
	changes, err := c.Run()
	if err != nil {
		return err
	}
	switch view := a.view(c.Machine); {
	case flags.asJSON || flags.format == "json":
		err = a.printJSON(view.DiffJSON(c.Baseline, changes))
	case flags.format == "markdown":
		_, err = io.WriteString(a.stdout, changes.Markdown(c.Revision+c.Managed))
	default:
		_, err = io.WriteString(a.stdout, view.DiffText(c.Baseline, changes))
	}
	if c.Ahead && len(changes.Changes) > 0 {
		a.say(message.New("audit.ahead", message.Text("revision", c.Revision)))
	}
	switch {
	case err != nil:
	case c.Failed:
		return message.New("audit.some-failed").Err()
	case c.Projects == 0:
		return message.New("audit.no-projects").Err()
	case audit.Widenings(changes) > 0 || flags.strict && policy.Unaccepted(changes.Unread) > 0:
		return exitError{status: exitFindings}
	}
	return err
}

// comparison reads the arguments. As with git, the first is a revision unless it names a folder.
func (a *app) comparison(flags diffFlags, args []string) (*audit.Comparison, error) {
	in, err := a.input()
	if err != nil {
		return nil, err
	}
	c := &audit.Comparison{Machine: in, Recursive: flags.recursive}
	fromStart := func(name string) string {
		if filepath.IsAbs(name) {
			return name
		}
		return filepath.Join(in.Dir, name)
	}
	if c.Managed = flags.managed; c.Managed != "" {
		c.ManagedFile = filepath.ToSlash(fromStart(c.Managed))
		if info, err := os.Stat(c.ManagedFile); err != nil || info.IsDir() {
			return nil, message.New("audit.not-a-file", message.Text("file", c.Managed)).Err()
		}
	} else if c.Revision = "HEAD"; len(args) > 0 {
		if _, err := realFolder(fromStart(args[0])); err != nil || !flags.recursive {
			c.Revision, args = args[0], args[1:]
		}
		if len(args) > 0 && !flags.recursive {
			return nil, message.New("audit.diff-usage").Err()
		}
	}
	if len(args) == 0 {
		args = []string{"."}
	}
	for _, arg := range args {
		folder, err := realFolder(fromStart(arg))
		if err != nil {
			return nil, err
		}
		c.Folders = append(c.Folders, folder)
	}
	return c, nil
}
