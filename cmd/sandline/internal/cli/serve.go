package cli

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"sandline/server"
)

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the language server on standard input and output",
		Long: "Run the language server on standard input and output.\n\n" +
			"An editor starts this command. It reports findings in settings files, offers fixes\n" +
			"and deny rules, and runs the editor's sandboxed terminal.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.serve(cmd) },
	}
	cmd.Flags().Bool("stdio", true, "accepted for editors that pass it; there is no other transport")
	cmd.Flags().Int("clientProcessId", 0, "accepted for editors that pass it")
	cmd.Flags().Lookup("clientProcessId").Hidden = true
	return cmd
}

func (a *app) serve(cmd *cobra.Command) error {
	settings, err := a.input()
	if err != nil {
		return err
	}
	// SIGPIPE would kill the server before it had cleaned up after its commands.
	// It is caught, not ignored, since the commands would inherit that.
	pipe := make(chan os.Signal, 1)
	signal.Notify(pipe, syscall.SIGPIPE)
	defer signal.Stop(pipe)
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	// The server collects between keystrokes. This leaves room for one edit, so that none waits for it.
	defer debug.SetGCPercent(debug.SetGCPercent(250))

	options := server.Options{Settings: settings, Version: currentVersion(), Log: a.note}
	if cmd.Flags().Changed("lang") || os.Getenv("SANDLINE_LANG") != "" {
		options.Language = settings.Language
	}
	err = server.Serve(ctx, standardStreams{a.stdin, a.stdout}, options)
	if errors.Is(err, server.AbruptExitError{}) {
		return exitError{1, err}
	}
	return err
}

// standardStreams are closed by the end of the process.
type standardStreams struct {
	io.Reader
	io.Writer
}

func (standardStreams) Close() error { return nil }
