package cli

import (
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"sandline/cmd/sandline/internal/audit"
	"sandline/policy"
	"sandline/policy/message"
)

func (a *app) inspectCommand() *cobra.Command {
	var strict, all, asJSON bool
	cmd := &cobra.Command{
		Use:   "inspect [DIR]",
		Short: "Say what a stranger's repository would run or grant",
		Long: `List what runs or is granted when Claude Code starts in a folder, before and after
you trust it. Only the repository's files are read, its .sandline.json is
disregarded, and nothing is run.

The exit status is 1 if anything runs unasked outside the sandbox.`,
		Example:           "  sandline inspect ~/src/new-clone",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 && filepath.IsAbs(args[0]) {
				a.dir = args[0]
			} else if len(args) > 0 {
				a.dir = filepath.Join(a.dir, args[0])
			}
			return a.inspect(strict, all, asJSON)
		},
	}
	cmd.Flags().BoolVar(&strict, "strict", false, "also fail if anything at all runs or is granted, or was not read")
	cmd.Flags().BoolVar(&all, "all", false, "give each skill and command a row of its own")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	a.addOSFlag(cmd)
	return cmd
}

func (a *app) inspect(strict, all, asJSON bool) error {
	a.repoOnly = true
	in, err := a.input()
	if err != nil {
		return err
	}
	found := policy.Inspect(in)
	projects, _ := policy.FindProjects(policy.ProjectSearch{Disk: in.Disk, Root: in.Dir})
	if nested := slices.DeleteFunc(projects, func(dir string) bool { return dir == in.Dir }); len(nested) > 0 {
		names := message.Each(nested, func(dir string) message.Message { return message.Quoted(message.FromFolder(dir, in.Dir)) })
		found.Notes = append(found.Notes, a.printer().Text(message.New("inspect.nested", message.ShortList("folders", names))))
	}
	if asJSON {
		err = a.printJSON(a.view(in).InspectionJSON(found))
	} else {
		_, err = io.WriteString(a.stdout, a.view(in).InspectionText(found, all))
	}
	if unasked, _ := audit.Unasked(found); err == nil && (unasked > 0 || strict && len(found.Entries)+len(found.Unread) > 0) {
		return exitError{status: exitFindings}
	}
	return err
}
