package cli

import "github.com/spf13/cobra"

func (a *app) reasoningCommands() []*cobra.Command {
	return []*cobra.Command{a.checkCommand(), a.checksCommand(), a.explainCommand(), a.inspectCommand(), a.reachCommand(), a.reportCommand(), a.diffCommand()}
}
