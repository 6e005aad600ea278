package exec

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	osexec "os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/term"

	"sandline/exec/internal/relay"
	"sandline/platform"
)

const (
	prefixVariable = "CLAUDE_CODE_SHELL_PREFIX"
	// relayVariable tells the prefix where the relay is.
	relayVariable = "SANDLINE_RELAY"
	// sessionVariable is set for what Claude Code starts under RunClaude.
	sessionVariable = "SANDLINE_CLAUDE"
)

// StandIn must be called from main, after platform.Init, by a program that uses [RunClaude]. Claude
// Code's sandbox runs this same binary in place of each program that it starts. There StandIn has the
// host run that program, and returns how it ended. Anywhere else it returns false at once.
func StandIn() (Result, bool) {
	start, diverted := platform.Diverted()
	if contact := os.Getenv(relayVariable); !diverted && contact != "" && len(os.Args) == 2 {
		start, diverted = prefixed(contact, os.Args[1]), true
	}
	if !diverted {
		return Result{}, false
	}
	result, err := relayStart(start)
	if err != nil {
		fmt.Fprintf(os.Stderr, "sandline: %q: %v\n", start.Program, err)
		return Result{ExitCode: exitNoSandbox}, true
	}
	return result, true
}

// prefixed picks the shell that Claude Code would have given the line to.
func prefixed(contact, line string) platform.Diversion {
	shell := "/bin/sh"
	if strings.Contains(line, "/snapshot-zsh-") {
		found, _ := osexec.LookPath("zsh")
		shell = cmp.Or(found, "/bin/zsh")
	} else if isBashCall(line) {
		shell = commandShell()
	}
	return platform.Diversion{Note: contact, Program: shell, Argv: []string{shell, "-c", line}}
}

func relayStart(start platform.Diversion) (Result, error) {
	caught, signals := make(chan os.Signal, 4), make(chan syscall.Signal)
	signal.Notify(caught, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM)
	go func() {
		for received := range caught {
			signals <- received.(syscall.Signal)
		}
	}()
	env := environment(slices.Clone(os.Environ()))
	env.unset(relayVariable)
	dir, err := os.Getwd()
	if err != nil {
		return Result{}, err
	}
	address, key, _ := strings.Cut(start.Note, " ")
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return Result{}, err
	}
	defer conn.Close()
	answer, err := relay.Call(conn, key, relay.Request{
		Program: start.Program, Dir: dir, Argv: start.Argv, Env: env,
		Terminal: term.IsTerminal(int(os.Stdin.Fd())), Merged: os.SameFile(stat(os.Stdout), stat(os.Stderr)),
	}, relay.Streams{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Signals: signals})
	if err == nil && answer.RunHere {
		err = syscall.Exec(start.Program, start.Argv, answer.Env)
	}
	return Result{answer.Code, answer.Signal}, err
}

// RunInPlace executes the command of options in place of this process if that already runs under
// [RunClaude], as a hook or server that is wrapped in "sandline run" does. No sandbox can start there,
// and none is needed. Anywhere else it returns nil.
func RunInPlace(options Options) error {
	if os.Getenv(sessionVariable) == "" || !platform.Confined() {
		return nil
	}
	if err := os.Chdir(cmp.Or(options.WorkDir, ".")); err != nil {
		return err
	}
	argv := options.argv()
	program, err := osexec.LookPath(argv[0])
	if err == nil || errors.Is(err, osexec.ErrDot) {
		err = syscall.Exec(program, argv, os.Environ())
	}
	return err
}
