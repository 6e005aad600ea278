// Package cli is sandline's command line: commands, flags and exit codes.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"sandline/exec"
)

const (
	exitFindings  = 1
	exitFailure   = 2
	exitNoSandbox = 125
)

// exitError ends the program with a status other than exitFailure. Its cause, if any, is printed.
type exitError struct {
	status int
	cause  error
}

func (e exitError) Error() string { return fmt.Sprintf("exit status %d", e.status) }

// version is set when a release is linked.
var version string

func currentVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		return cmp.Or(info.Main.Version, "dev")
	}
	return "dev"
}

// Main runs one command line and returns its exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	if status, called := exec.Called(args, stdin, stdout, stderr); called {
		return status
	}
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	root := a.rootCommand()
	root.SetArgs(args)
	cmd, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	exit, ok := errors.AsType[exitError](err)
	if !ok {
		exit = exitError{exitFailure, err}
	}
	if exit.cause != nil {
		a.say(a.wordError(cmd, exit.cause))
	}
	return exit.status
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:              "sandline",
		Short:            "See what Claude Code's settings let through, and run commands inside the same boundary",
		Version:          currentVersion(),
		SilenceUsage:     true,
		SilenceErrors:    true,
		PersistentPreRun: func(cmd *cobra.Command, _ []string) { a.chooseLanguage(cmd) },
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see '%s --help')", err, cmd.CommandPath())
	})
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", ".", "start in `DIR`")
	root.PersistentFlags().BoolVar(&a.repoOnly, "repo-only", false, "leave out the user's and the managed settings")
	addLanguageFlag(root, &a.lang)
	a.translateHelp(root)
	a.addCommands(root)
	return root
}
