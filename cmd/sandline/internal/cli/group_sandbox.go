package cli

import "github.com/spf13/cobra"

func (a *app) sandboxCommands() []*cobra.Command {
	return []*cobra.Command{a.claudeCommand(), a.runCommand(), a.shellCommand(), a.publishCommand(), a.connectCommand(), a.verifyCommand()}
}
