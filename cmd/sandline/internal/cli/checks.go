package cli

import "github.com/spf13/cobra"

func (a *app) checksCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "checks [ID]",
		Short: "List the checks, or show one check's page",
	}
}
