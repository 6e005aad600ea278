package cli

import "github.com/spf13/cobra"

const (
	setupGroup     = "Set up and maintain"
	reasoningGroup = "See what gets through"
	sandboxGroup   = "Run inside the boundary"
)

func (a *app) addCommands(root *cobra.Command) {
	addGroup(root, setupGroup, a.initCommand(), a.allowCommand(), a.denyCommand(), a.tidyCommand(),
		a.historyCommand(), a.shimCommand(), a.doctorCommand())
	addGroup(root, reasoningGroup, a.checkCommand(), a.checksCommand(), a.explainCommand(), a.inspectCommand(),
		a.reachCommand(), a.reportCommand(), a.diffCommand())
	addGroup(root, sandboxGroup, a.claudeCommand(), a.runCommand(), a.shellCommand(), a.undoCommand(),
		a.publishCommand(), a.connectCommand(), a.verifyCommand())
	root.AddCommand(a.serveCommand(), a.hookCommand())
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}
