package cli

import "github.com/spf13/cobra"

func (a *app) explainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain COMMAND",
		Short: "Say what Claude Code would do with a call, and why",
	}
}
