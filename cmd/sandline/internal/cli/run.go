package cli

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"sandline/exec"
)

func (a *app) runCommand() *cobra.Command {
	var run sandboxedRun
	cmd := &cobra.Command{
		Use:   "run [flags] (-c COMMAND | -- PROGRAM [ARGUMENT...])",
		Short: "Run a command in the sandbox",
		Long: "Run a command inside the limits that Claude Code's sandbox would give it.\n" +
			"The exit status is the command's own, or 125 if no sandbox could be started.",
		Example: "  sandline run -c 'npm install && npm test'\n  sandline run --publish 3000 -- npm run dev",
		RunE: func(cmd *cobra.Command, argv []string) error {
			if (run.options.Command == "") == (len(argv) == 0) {
				return errors.New("give either -c COMMAND or a program to run (see 'sandline run --help')")
			}
			run.options.Argv = argv
			return run.execute(cmd.Context(), a)
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVarP(&run.options.Command, "command", "c", "", "run `COMMAND` with bash")
	run.addFlags(cmd)
	return cmd
}

func (a *app) connectCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "connect HOST PORT",
		Short:  "Join standard input and output to a host, from inside the sandbox (for ssh's ProxyCommand)",
		Hidden: true,
		Args:   cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			port, err := strconv.Atoi(args[1])
			if err != nil {
				return fmt.Errorf("%q is not a port", args[1])
			}
			return exec.Connect(cmd.Context(), exec.ConnectOptions{
				Host: args[0], Port: port, Env: os.Environ(), Stdin: a.stdin, Stdout: a.stdout,
			})
		},
	}
}
