package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sandline/platform"
	"sandline/policy"
	"sandline/policy/message"
)

func (a *app) allowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "allow read|write|connect|cache TARGET",
		Short: "Open a path or host to commands and to the agent's tools",
		Long: `Open a path or host, in a settings file where that takes effect: the local settings
if this folder is trusted, and otherwise your own. A missing folder is created.
"cache" gives a toolchain a cache of its own, as init does.

What no setting can open is refused, with the reason. So is a grant that would earn
a warning, unless you add --force.`,
		Example: `  sandline allow write ~/.cache/my-tool
  sandline allow connect example.com
  sandline allow connect localhost:5432
  sandline allow cache go`,
	}
	request := a.takeRequest(cmd, (*policy.Snapshot).Allow, "read", "write", "connect", "cache")
	cmd.Flags().BoolVar(&request.CommandsOnly, "commands-only", false, "open it to sandboxed commands, but not to the agent's file and web tools")
	cmd.Flags().BoolVar(&request.Force, "force", false, "allow it even if that is risky")
	return cmd
}

func (a *app) denyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "deny read|write|connect TARGET",
		Short: "Close a path or host to commands and to the agent's tools",
		Long: `Close a path or host. A host, or a path in the project, goes to the shared settings,
and any other path to the local ones. Denying a read also denies changes.`,
		Example: `  sandline deny read data/
  sandline deny write migrations/
  sandline deny connect '*.example.com'`,
	}
	a.takeRequest(cmd, (*policy.Snapshot).Deny, "read", "write", "connect")
	return cmd
}

// takeRequest gives a command the arguments and flags that allow and deny share.
func (a *app) takeRequest(cmd *cobra.Command, propose func(*policy.Snapshot, policy.Request) (policy.Proposal, error), actions ...string) *policy.Request {
	request := &policy.Request{}
	dryRun := cmd.Flags().Bool("dry-run", false, "show the diff, and change nothing")
	addChoiceFlag(cmd, &request.Scope, "scope", "whose settings to write", "project", "local", "user")
	cmd.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		switch {
		case len(args) == 0:
			return actions, cobra.ShellCompDirectiveNoFileComp
		case len(args) == 1 && args[0] == "cache":
			return policy.Toolchains(), cobra.ShellCompDirectiveNoFileComp
		case len(args) == 1 && args[0] != "connect":
			return nil, cobra.ShellCompDirectiveDefault
		}
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) != 2 || !slices.Contains(actions, args[0]) {
			return message.New("setup.usage", message.Text("actions", strings.Join(actions, "|"))).Err()
		}
		in, err := a.input()
		if err != nil {
			return err
		}
		p := loadProject(in)
		request.Action, request.Target = args[0], platform.ToSlash(args[1])
		proposal, err := propose(p.Snapshot, *request)
		if err != nil {
			return err
		}
		return a.carryOut(p, proposal, *dryRun)
	}
	return request
}
