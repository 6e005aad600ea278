package cli

import (
	"slices"

	"github.com/spf13/cobra"
)

const (
	setupGroup     = "Set up and maintain"
	reasoningGroup = "See what gets through"
	sandboxGroup   = "Run inside the boundary"
)

type command struct {
	name, group string
	build       func() *cobra.Command
}

func (a *app) commands() []command {
	return []command{
		{"init", setupGroup, a.initCommand},
		{"allow", setupGroup, a.allowCommand},
		{"deny", setupGroup, a.denyCommand},
		{"tidy", setupGroup, a.tidyCommand},
		{"history", setupGroup, a.historyCommand},
		{"shim", setupGroup, a.shimCommand},
		{"doctor", setupGroup, a.doctorCommand},
		{"check", reasoningGroup, a.checkCommand},
		{"checks", reasoningGroup, a.checksCommand},
		{"explain", reasoningGroup, a.explainCommand},
		{"inspect", reasoningGroup, a.inspectCommand},
		{"reach", reasoningGroup, a.reachCommand},
		{"report", reasoningGroup, a.reportCommand},
		{"diff", reasoningGroup, a.diffCommand},
		{"claude", sandboxGroup, a.claudeCommand},
		{"run", sandboxGroup, a.runCommand},
		{"shell", sandboxGroup, a.shellCommand},
		{"undo", sandboxGroup, a.undoCommand},
		{"publish", sandboxGroup, a.publishCommand},
		{"connect", sandboxGroup, a.connectCommand},
		{"verify", sandboxGroup, a.verifyCommand},
		{"serve", "", a.serveCommand},
		{"hook", "", a.hookCommand},
	}
}

// addCommands builds only the command that the line starts with, if it starts with one, since
// every start would pay for the flags of them all.
func (a *app) addCommands(root *cobra.Command, args []string) {
	commands := a.commands()
	if i := slices.IndexFunc(commands, func(c command) bool { return len(args) > 0 && c.name == args[0] }); i >= 0 {
		commands, root.CompletionOptions.DisableDefaultCmd = commands[i:i+1], true
	}
	for _, c := range commands {
		if c.group != "" && !root.ContainsGroup(c.group) {
			root.AddGroup(&cobra.Group{ID: c.group, Title: c.group + ":"})
		}
		cmd := c.build()
		cmd.GroupID = c.group
		root.AddCommand(cmd)
	}
}
