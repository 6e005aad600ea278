package cli

import (
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"sandline/exec"
	"sandline/policy/message"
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
			if (run.program.Command == "") == (len(argv) == 0) {
				return message.New("console.one-command").Err()
			}
			run.program.Argv = argv
			if err := run.inPlace(a); err != nil {
				return exitError{exitNoSandbox, err}
			}
			return run.execute(cmd.Context(), a)
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVarP(&run.program.Command, "command", "c", "", "run `COMMAND` with bash")
	run.addFlags(cmd)
	run.addUndoFlag(cmd)
	return cmd
}

func (a *app) connectCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "connect HOST PORT",
		Short:  "Join standard input and output to a host, from inside the sandbox (for ssh's ProxyCommand)",
		Hidden: true,
		Args:   cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			port, err := parsePort(args[1])
			if err != nil {
				return err
			}
			return exec.Connect(cmd.Context(), exec.ConnectOptions{
				Host: args[0], Port: port, Env: os.Environ(), Stdin: a.stdin, Stdout: a.stdout,
			})
		},
	}
}

func (a *app) publishCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "publish PORT",
		Short: "From inside a sandboxed shell, serve one of its ports on this machine",
		Long: "Serve a port of the running sandbox on this machine's 127.0.0.1, until the shell ends.\n" +
			"You confirm with Ctrl-]. The exit status is 1 if the port was not published.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			port, err := parsePort(args[0])
			if err != nil {
				return err
			}
			published, err := exec.Publish(cmd.Context(), os.Environ(), port)
			if err == nil && !published {
				return exitError{status: exitFindings}
			}
			return err
		},
	}
}

func parsePort(text string) (int, error) {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil || port == 0 {
		return 0, message.New("console.not-a-port", message.Text("text", strconv.Quote(text))).Err()
	}
	return int(port), nil
}
