package cli

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"sandline/cmd/sandline/internal/verify"
	"sandline/policy"
)

func (a *app) verifyCommand() *cobra.Command {
	var options verify.Options
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Try the boundary for real with harmless probes",
		Long: "Try harmless reads, writes and connections in sandline's sandbox, under this project's settings,\n" +
			"and compare each outcome with what the settings say. The exit status is 1 if one differs.\n" +
			"No file of yours is changed, no content is read, and nothing leaves this machine.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if options.Settings, err = a.input(); err != nil {
				return err
			}
			options.OnNote = a.note
			// An interrupted run still has its sockets and scratch files to remove.
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			report, err := verify.Run(ctx, options)
			if err != nil {
				return err
			}
			if asJSON {
				err = a.printJSON(report)
			} else {
				report.Write(a.stdout)
			}
			if err == nil && !report.OK {
				return exitError{status: exitFindings}
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&options.Inside, "inside", false, "try the boundary of 'sandline claude'")
	cmd.Flags().BoolVar(&options.Trust, "trust", false, "let this repository's settings widen the sandbox")
	addChoiceFlag(cmd, &options.Mode, "mode", "the permission mode, which decides on unlisted hosts", policy.Modes()...)
	cmd.AddCommand(&cobra.Command{
		Use:    verify.InsideCommand,
		Short:  "Make the attempts given on standard input (the half of verify that runs in the sandbox)",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE:   func(cmd *cobra.Command, _ []string) error { return verify.Inside(cmd.Context(), a.stdin, a.stdout) },
	})
	return cmd
}
