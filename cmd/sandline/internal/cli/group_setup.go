package cli

import "github.com/spf13/cobra"

func (a *app) setupCommands() []*cobra.Command {
	return []*cobra.Command{a.initCommand(), a.allowCommand(), a.denyCommand(), a.tidyCommand(), a.historyCommand(), a.doctorCommand()}
}
