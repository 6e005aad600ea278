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
		Use:   "allow read|write|connect|cache|push|secret TARGET",
		Short: "Open a path, host or socket, approve pushes, or let a secret be used",
		Long: `Open a path, a host or one Unix socket, in a settings file where that takes effect: the
local settings if this folder is trusted, and otherwise your own. A missing folder is
created. "cache" gives a toolchain a cache of its own, as init does.

"push" approves pushes to some branches of this project's remotes, and "secret" lets
commands use a secret variable. These, and grants made with --for, are stored in your
home folder, so that no repository can make them.

What no setting can open is refused, with the reason. So is a grant that would earn
a warning, unless you add --force.`,
		Example: `  sandline allow write ~/.cache/my-tool
  sandline allow connect example.com
  sandline allow connect localhost:5432
  sandline allow connect unix:/run/postgresql/.s.PGSQL.5432
  sandline allow cache go
  sandline allow push 'feature/*'
  sandline allow secret API_TOKEN --host api.example.com
  sandline allow read .env --for 'command:npm run dev'`,
	}
	request := a.takeRequest(cmd, (*policy.Snapshot).Allow, "read", "write", "connect", "cache", "push", "secret")
	cmd.Flags().BoolVar(&request.CommandsOnly, "commands-only", false, "open it to sandboxed commands, but not to the agent's file and web tools")
	cmd.Flags().BoolVar(&request.Force, "force", false, "allow it even if that is risky")
	cmd.Flags().StringVar(&request.For, "for", "", "grant it to `WHO` alone: command:PREFIX, hook:NAME, server:NAME, helper:NAME or claude")
	cmd.Flags().StringVar(&request.Host, "host", "", "send the secret's real value to this `HOST` only; commands see a placeholder")
	cmd.Flags().BoolVar(&request.Visible, "visible", false, "pass the secret to commands as it is")
	return cmd
}

func (a *app) denyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "deny read|write|connect TARGET",
		Short: "Close a path or host to commands and to the agent's tools",
		Long: `Close a path or host. A host, or a path in the project, goes to the shared settings,
and any other path to the local ones. Denying a read also denies changes.`,
		Example: `  sandline deny read data/
  sandline deny read data/ --show fixtures/data/
  sandline deny write migrations/
  sandline deny connect '*.example.com'`,
	}
	request := a.takeRequest(cmd, (*policy.Snapshot).Deny, "read", "write", "connect")
	cmd.Flags().StringVar(&request.Show, "show", "", "show commands this `PATH`, read-only, in the place of the hidden one")
	cmd.Flags().StringVar(&request.AcceptHistory, "accept-history", "", "accept, for this `REASON`, that git's history has a copy which commands can read")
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
		case len(args) == 1 && (args[0] == "read" || args[0] == "write"):
			return nil, cobra.ShellCompDirectiveDefault
		}
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != 2 || !slices.Contains(actions, args[0]) {
			return message.New("setup.usage", message.Text("actions", strings.Join(actions, "|"))).Err()
		}
		in, err := a.input()
		if err != nil {
			return err
		}
		request.Action, request.Target, request.Show = args[0], platform.ToSlash(args[1]), platform.ToSlash(request.Show)
		return a.carryOut(cmd.Context(), in, func(s *policy.Snapshot) (policy.Proposal, error) { return propose(s, *request) }, *dryRun)
	}
	return request
}
