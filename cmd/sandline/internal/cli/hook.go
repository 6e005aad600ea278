package cli

import (
	"cmp"
	"encoding/json"
	"os"

	"github.com/spf13/cobra"

	"sandline/cmd/sandline/internal/hook"
	"sandline/policy/message"
)

func (a *app) hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook",
		Short: "Answer an event of sandline's Claude Code plugin",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if err := a.hook(); err != nil {
				return exitError{exitFindings, err} // to Claude Code, status 2 would mean "block the call"
			}
			return nil
		},
	}
}

func (a *app) hook() error {
	dataDir := os.Getenv("CLAUDE_PLUGIN_DATA")
	if dataDir == "" {
		return message.New("hook.no-data-folder").Err()
	}
	var event hook.Event
	if err := json.NewDecoder(a.stdin).Decode(&event); err != nil {
		return message.New("hook.bad-event", message.Text("cause", err.Error())).Err()
	}
	a.dir = cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), a.dir) // the hook's own folder follows the agent's cd
	in, err := a.input()
	if err != nil {
		return err
	}
	answer, err := hook.Handle(event, in, dataDir)
	if answer == nil {
		return err
	}
	return cmp.Or(a.printJSON(answer), err)
}
