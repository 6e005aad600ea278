package cli

import "github.com/spf13/cobra"

func (a *app) diffCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "diff [REV]",
		Short: "Say how the boundary differs from a git revision",
	}
}
