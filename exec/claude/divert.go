package claude

import (
	"cmp"
	"fmt"
	"net"
	"os"
	osexec "os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/term"

	"sandline/exec"
	"sandline/exec/claude/relay"
	"sandline/exec/internal/environ"
	"sandline/platform"
)

const (
	prefixVariable = "CLAUDE_CODE_SHELL_PREFIX"
	// relayVariable tells the prefix where the relay is.
	relayVariable = "SANDLINE_RELAY"
	// sessionVariable is set for what Claude Code starts in a session.
	sessionVariable = "SANDLINE_CLAUDE"
)

// Diverted must be called from main, after platform.Init, by a program that uses [Run]. Claude
// Code's sandbox runs this same binary in place of each program that it starts. There Diverted has the
// host run that program, and returns how it ended. Anywhere else it returns false at once.
func Diverted() (exec.Result, bool) {
	start, diverted := platform.Diverted()
	if contact := os.Getenv(relayVariable); !diverted && contact != "" && len(os.Args) == 2 {
		start, diverted = prefixed(contact, os.Args[1]), true
	}
	if !diverted {
		return exec.Result{}, false
	}
	result, err := relayStart(start)
	if err != nil {
		fmt.Fprintf(os.Stderr, "sandline: %q: %v\n", start.Program, err)
		return exec.Result{ExitCode: exec.ExitNoSandbox}, true
	}
	return result, true
}

// prefixed picks the shell that Claude Code would have given the line to.
func prefixed(contact, line string) platform.Diversion {
	shell := "/bin/sh"
	if first, _, _ := strings.Cut(line, " 2>"); strings.Contains(first, "/snapshot-zsh-") {
		found, _ := osexec.LookPath("zsh")
		shell = cmp.Or(found, "/bin/zsh")
	} else if os.Getenv("CLAUDE_CODE_EXECPATH") != "" && os.Getenv("CLAUDE_PROJECT_DIR") == "" { // a command
		shell = exec.CommandShell()
	}
	return platform.Diversion{Note: contact, Program: shell, Argv: []string{shell, "-c", line}}
}

func relayStart(start platform.Diversion) (exec.Result, error) {
	caught, signals := make(chan os.Signal, 4), make(chan syscall.Signal)
	signal.Notify(caught, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM)
	go func() {
		for received := range caught {
			signals <- received.(syscall.Signal)
		}
	}()
	env := environ.List(slices.Clone(os.Environ()))
	env.Unset(relayVariable)
	dir, err := os.Getwd()
	if err != nil {
		return exec.Result{}, err
	}
	address, key, _ := strings.Cut(start.Note, " ")
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return exec.Result{}, err
	}
	defer conn.Close()
	answer, err := relay.Call(conn, key, relay.Request{
		Program: start.Program, Parent: start.Parent, Dir: dir, Argv: start.Argv, Env: env,
		Terminal: term.IsTerminal(int(os.Stdin.Fd())), Merged: outputsAreOne(),
	}, relay.Streams{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Signals: signals})
	if err == nil && answer.RunHere {
		err = syscall.Exec(start.Program, start.Argv, answer.Env)
	}
	return exec.Result{ExitCode: answer.Code, Signal: answer.Signal}, err
}

func outputsAreOne() bool {
	stdout, _ := os.Stdout.Stat() // nil for a closed stream, which is like no other
	stderr, _ := os.Stderr.Stat()
	return os.SameFile(stdout, stderr)
}

// Inside reports whether this process already runs in a session, as a hook or server that is wrapped
// in "sandline run" does. No sandbox can start there, and none is needed.
func Inside() bool { return os.Getenv(sessionVariable) != "" && platform.Confined() }
