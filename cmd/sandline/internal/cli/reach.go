package cli

import "github.com/spf13/cobra"

func (a *app) reachCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "reach read|write|connect TARGET",
		Short: "List every route to a path or host",
	}
}
