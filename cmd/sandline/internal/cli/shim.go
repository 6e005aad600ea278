package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"sandline/cmd/internal/term"
	"sandline/cmd/sandline/internal/callback"
	"sandline/cmd/sandline/internal/shim"
	"sandline/exec"
	"sandline/exec/claude"
	"sandline/policy/message"
)

func (a *app) shimCommand() *cobra.Command {
	var dir string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "shim",
		Short: "Make the command \"claude\" start a confined session",
		Long: `Keep a launcher named "claude" on the PATH, which runs "sandline claude". It also serves as the
Agent SDK's pathToClaudeCodeExecutable, and as claudeCode.claudeProcessWrapper in VS Code.
Updates, sign-in and plugin commands go straight to Claude Code.`,
		Example: "  sandline shim install\n  sandline shim install --dir ~/bin\n  sandline shim status",
		Args:    cobra.NoArgs,
	}
	cmd.PersistentFlags().StringVar(&dir, "dir", "", "keep the launcher in `DIR`, and leave the shell's start-up files alone")
	_ = cmd.MarkPersistentFlagDirname("dir")
	add := func(name, short string, run func(shim.Place) error) *cobra.Command {
		sub := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
			place, err := shim.PlaceAt(dir)
			if err != nil {
				return err
			}
			return run(place)
		}}
		cmd.AddCommand(sub)
		return sub
	}
	add("install", "Write the launcher, and put it on the PATH", a.installShim)
	add("remove", "Take the launcher away", a.removeShim)
	add("status", "Say whether \"claude\" is confined, and exit 1 if not", func(place shim.Place) error { return a.showShim(place.Status(), asJSON) }).
		Flags().BoolVar(&asJSON, "json", false, "print JSON")
	// Every launcher that was ever installed calls this.
	cmd.AddCommand(&cobra.Command{Use: "run", Hidden: true, DisableFlagParsing: true, RunE: a.runShim})
	return cmd
}

func (a *app) printLines(lines ...message.Message) {
	for _, line := range lines {
		fmt.Fprintln(a.stdout, a.printer().Escaped(line))
	}
}

func (a *app) installShim(place shim.Place) error {
	done, err := place.Install()
	if a.printLines(done...); err != nil {
		return err
	}
	a.writeShimStatus(a.stdout, place.Status())
	a.printLines(message.New("shim.elsewhere", message.Text("launcher", place.Launcher())))
	return nil
}

func (a *app) removeShim(place shim.Place) error {
	done, err := place.Remove()
	switch {
	case len(done) > 0:
		a.printLines(append(done, message.New("shim.after-removal"))...)
	case err == nil:
		a.printLines(message.New("shim.nothing-to-remove", message.Text("dir", place.Dir)))
	}
	return err
}

func (a *app) showShim(status shim.Status, asJSON bool) (err error) {
	if asJSON {
		err = a.printJSON(struct {
			Version int `json:"version"`
			shim.Status
		}{1, status})
	} else {
		a.writeShimStatus(a.stdout, status)
	}
	if err == nil && !status.InEffect {
		return exitError{status: exitFindings}
	}
	return err
}

func (a *app) writeShimStatus(w io.Writer, status shim.Status) {
	headline, detail := status.Describe()
	paint := term.StyleFor(w).Yellow
	if status.InEffect {
		paint = term.StyleFor(w).Green
	}
	fmt.Fprintf(w, "%s\n  %s\n", paint(a.printer().Text(headline)), a.printer().Escaped(detail))
}

// depthVariable counts the launchers that have handed over to Claude Code. Another wrapper named
// claude may hand straight back, and that must end.
const (
	depthVariable = "SANDLINE_SHIM_DEPTH"
	maxDepth      = 16
)

func (a *app) runShim(cmd *cobra.Command, args []string) error {
	start := shim.Parse(args)
	program, err := shim.Find(start.Program)
	if err == nil {
		err = start.TakeArgsFromEnv()
	}
	if err != nil {
		return exitError{exitNoSandbox, err}
	}
	if !start.Upkeep() && !claude.Inside() {
		a.throughShim = true
		confined := a.claudeCommand()
		confined.SilenceUsage, confined.SilenceErrors = true, true
		confined.SetArgs(slices.Concat([]string{"--program", program, "--"}, start.Args))
		return confined.ExecuteContext(cmd.Context())
	}
	depth, _ := strconv.Atoi(os.Getenv(depthVariable))
	if depth >= maxDepth {
		return exitError{exitNoSandbox, message.New("shim.loop", message.Text("program", program)).Err()}
	}
	if err = os.Setenv(depthVariable, strconv.Itoa(depth+1)); err == nil {
		err = (&exec.Program{Argv: append([]string{program}, start.Args...)}).Exec()
	}
	return exitError{exitNoSandbox, err}
}

// askThroughSDK lets the program that drives Claude Code answer questions, if it has a callback for that.
func (a *app) askThroughSDK(o *exec.Options, p *exec.Program) {
	if a.throughShim && p.Terminal == nil && p.Stdin != nil && callback.Offered(p.Argv[1:]) {
		host := callback.Attach(p.Stdin, p.Stdout, a.printer())
		p.Stdin, p.Stdout, o.Ask = host, host, host.Asker(callback.HasPerson(os.Getenv), o.Ask)
	}
}
