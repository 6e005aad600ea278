package cli

import (
	"bufio"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sandline/cmd/internal/term"
	"sandline/policy"
	"sandline/policy/message"
)

type initFlags struct {
	policy.InitOptions
	dryRun bool
	// mayAsk is set unless --auto-allow was given, either way.
	mayAsk bool
}

func (a *app) initCommand() *cobra.Command {
	flags := initFlags{InitOptions: policy.InitOptions{Scope: "project"}}
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Turn the sandbox on, with what this project's toolchains need",
		Long: `Write a sound baseline: a sandbox that must start, no way out of it without a prompt,
and the usual secrets hidden. The home folder is closed, except for what your tools need.
Each toolchain that the project uses gets a cache of its own and its registry's host.
What is already in the settings stays, and the diff is shown.`,
		Example: `  sandline init --dry-run
  sandline init --auto-allow
  sandline init --require
  sandline init --scope managed >baseline.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			flags.mayAsk = !cmd.Flags().Changed("auto-allow")
			return a.init(cmd.Context(), flags)
		},
	}
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "show the diff, and change nothing")
	cmd.Flags().BoolVar(&flags.AutoAllow, "auto-allow", false, "run sandboxed commands with no prompt, except destructive ones")
	cmd.Flags().BoolVar(&flags.Require, "require", false, `make Claude Code refuse to work here unless "sandline claude" started it`)
	cmd.Flags().BoolVar(&flags.OpenHome, "open-home", false, "leave the home folder readable, except for the secrets in it")
	addChoiceFlag(cmd, &flags.Mode, "mode", "the permission mode that sessions start in", "default", "acceptEdits", "plan", "auto", "dontAsk")
	cmd.Flags().StringSliceVar(&flags.Toolchains, "toolchain", nil, "set up this toolchain too: `NAME` is one of "+strings.Join(policy.Toolchains(), ", "))
	_ = cmd.RegisterFlagCompletionFunc("toolchain", cobra.FixedCompletions(policy.Toolchains(), cobra.ShellCompDirectiveNoFileComp))
	addChoiceFlag(cmd, &flags.Scope, "scope", "whose settings to write; managed ones are printed, never installed", "project", "local", "user", "managed")
	return cmd
}

func (a *app) init(ctx context.Context, flags initFlags) error {
	in, err := a.input()
	if err != nil {
		return err
	}
	if flags.Scope == "managed" {
		return a.printManaged(in, flags.InitOptions)
	}
	offer := flags.mayAsk && couldAutoAllow(policy.Load(in), flags.InitOptions)
	if offer && !flags.dryRun && term.IsTerminal(a.stdin) && term.IsTerminal(a.stderr) {
		offer, flags.AutoAllow = false, a.confirm(message.New("setup.ask-auto-allow"))
	}
	err = a.carryOut(ctx, in, func(s *policy.Snapshot) (policy.Proposal, error) {
		proposal, err := s.Init(flags.InitOptions)
		if offer {
			proposal.Notes = append(proposal.Notes, a.printer().Text(message.New("setup.offer-auto-allow")))
		}
		return proposal, err
	}, flags.dryRun)
	if err != nil || flags.dryRun {
		return err
	}
	fmt.Fprintln(a.stdout)
	if loud := slices.DeleteFunc(policy.Load(in).Findings(), func(f policy.Finding) bool { return f.Severity == "info" }); len(loud) > 0 {
		a.print(message.New("setup.findings-left", message.Number("count", len(loud))))
	} else {
		a.print(message.New("setup.next"))
	}
	return nil
}

// couldAutoAllow reports whether --auto-allow would make a difference.
func couldAutoAllow(s *policy.Snapshot, options policy.InitOptions) bool {
	allows := func(asked bool) bool {
		options.AutoAllow = asked
		proposal, err := s.Init(options)
		return err == nil && s.Apply(proposal.Edits()).AutoAllows()
	}
	return !allows(false) && allows(true)
}

func (a *app) confirm(question message.Message) bool {
	fmt.Fprint(a.stderr, a.text(question), " ")
	answer, _ := bufio.NewReader(a.stdin).ReadString('\n')
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}

// printManaged writes a file that stands alone, whatever this machine's managed settings hold.
func (a *app) printManaged(in policy.Input, options policy.InitOptions) error {
	file := path.Join(in.ManagedDir, "managed-settings.json")
	in.LooseFile, in.LooseScope, in.Buffers = file, "managed", map[string]string{file: "{}\n"}
	proposal, err := policy.Load(in).Init(options)
	if err != nil {
		return err
	}
	for _, edit := range proposal.Edits() {
		fmt.Fprint(a.stdout, edit.Text)
	}
	showNotes(a.stderr, proposal.Notes)
	a.say(message.New("setup.managed", message.Text("folder", path.Join(in.ManagedDir, "managed-settings.d"))))
	return nil
}
