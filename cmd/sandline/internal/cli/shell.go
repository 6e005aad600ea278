package cli

import "github.com/spf13/cobra"

func (a *app) shellCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "shell",
		Short: "Start a shell in the sandbox",
	}
}
