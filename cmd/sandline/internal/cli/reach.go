package cli

import (
	"io"

	"github.com/spf13/cobra"

	"sandline/cmd/internal/term"
	"sandline/cmd/sandline/internal/audit"
	"sandline/platform"
	"sandline/policy"
	"sandline/policy/message"
)

type reachFlags struct {
	mode                   string
	strict, asJSON, inside bool
}

func (a *app) reachCommand() *cobra.Command {
	var flags reachFlags
	cmd := &cobra.Command{
		Use:   "reach read|write|connect TARGET",
		Short: "List every route to a path or host",
		Long: `List every way in which the agent could read or write a path, or connect to a host,
each with its deciding rule and a call that shows it. For a folder the answer
covers what is in it. Nothing is run.

The exit status is 1 if a route needs no prompt, or only that a skill be used.`,
		Example: `  sandline reach read data/
  sandline reach write ~/.bashrc
  sandline reach connect example.com:443 --strict`,
		ValidArgsFunction: completeReach,
		RunE:              func(_ *cobra.Command, args []string) error { return a.reach(flags, args) },
	}
	cmd.Flags().BoolVar(&flags.strict, "strict", false, "also fail if a hook, MCP server or anything else is outside these limits, or was not read")
	addInsideFlag(cmd, &flags.inside)
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print JSON")
	addChoiceFlag(cmd, &flags.mode, "mode", "judge in this permission mode, not the settings' own", append(policy.Modes(), "manual")...)
	a.addOSFlag(cmd)
	return cmd
}

func addInsideFlag(cmd *cobra.Command, value *bool) {
	cmd.Flags().BoolVar(value, "inside", false, "judge a session that is started with 'sandline claude'")
}

func completeReach(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	switch {
	case len(args) == 0:
		return []string{"read", "write", "connect"}, cobra.ShellCompDirectiveNoFileComp
	case len(args) == 1 && args[0] != "connect":
		return nil, cobra.ShellCompDirectiveDefault
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) view(in policy.Input) audit.View {
	return audit.View{Dir: in.Dir, Home: in.Home, Style: term.StyleFor(a.stdout), Printer: a.printer()}
}

func (a *app) reach(flags reachFlags, args []string) error {
	if len(args) != 2 {
		return message.New("audit.reach-usage").Err()
	}
	in, err := a.input()
	if err != nil {
		return err
	}
	action := args[0]
	found, err := policy.Load(in).Reach(policy.ReachQuestion{Action: action, Target: platform.ToSlash(args[1]), Mode: flags.mode, Inside: flags.inside})
	if err != nil {
		return err
	}
	if flags.asJSON {
		err = a.printJSON(a.view(in).ReachJSON(action, found))
	} else {
		_, err = io.WriteString(a.stdout, a.view(in).ReachText(action, found))
	}
	if err == nil && (audit.Unprompted(found) > 0 || flags.strict && len(found.Outside)+policy.Unaccepted(found.Unread) > 0) {
		return exitError{status: exitFindings}
	}
	return err
}
