package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/creack/pty"
)

// A commandLine is one use of a command.
type commandLine struct {
	// arguments are separated by spaces.
	arguments string
	// worstStatus is 1 for a command whose answer can be "no".
	worstStatus int
	// prepare, if set, runs first, and its time does not count.
	prepare func(*workload, *exec.Cmd) error
	// typed, if set, is typed at a terminal.
	typed string
}

func commandLines() []commandLine {
	return []commandLine{
		{arguments: "--help"},
		{arguments: "checks"},
		{arguments: "check", worstStatus: 1},
		{arguments: "check --all --format sarif", worstStatus: 1},
		{arguments: "check --recursive", worstStatus: 1},
		{arguments: "check --fix", worstStatus: 1},
		{arguments: "explain make&&git-lfs", worstStatus: 1},
		{arguments: "reach read data0/", worstStatus: 1},
		{arguments: "reach connect example.org", worstStatus: 1},
		{arguments: "report"},
		{arguments: "report --since 30d --format html"},
		{arguments: "inspect", worstStatus: 1},
		{arguments: "diff HEAD~", worstStatus: 1},
		{arguments: "diff HEAD --recursive", worstStatus: 1},
		{arguments: "hook", prepare: widenDuringSession},
		{arguments: "init"},
		{arguments: "allow connect example.net"},
		{arguments: "deny read data29/"},
		{arguments: "tidy --merge --write"},
		{arguments: "tidy --unused", worstStatus: 1},
		{arguments: "history"},
		{arguments: "history --verify"},
		{arguments: "doctor", worstStatus: 1},
		{arguments: "verify"},
		{arguments: "run -c true"},
		{arguments: "run --undo -c echo>>" + editedFile},
		{arguments: "undo --list"},
		{arguments: "undo --yes"},
		{arguments: "shell", typed: "exit\n"},
		{arguments: "claude -- --version"},
		{arguments: "shim install"},
		{arguments: "shim status", worstStatus: 1},
		{arguments: "shim remove"},
	}
}

// commands times each command on a small workload and on one ten times as large.
func (b bench) commands() error {
	workloads, err := b.bothWorkloads("commands")
	if err != nil {
		return err
	}
	for _, line := range commandLines() {
		err = errors.Join(err, growth("`"+line.arguments+"`", workloads, line.run))
	}
	return err
}

func (line commandLine) run(w *workload) (cost, error) {
	cmd := w.command(strings.Fields(line.arguments)...)
	if line.prepare != nil {
		if err := line.prepare(w, cmd); err != nil {
			return cost{}, err
		}
	}
	var complaints bytes.Buffer
	var err error
	began := time.Now()
	if line.typed != "" {
		err = runOnTerminal(cmd, line.typed, &complaints)
	} else {
		cmd.Stderr = &complaints
		err = cmd.Run()
	}
	took, state := time.Since(began), cmd.ProcessState
	if status := state.ExitCode(); status < 0 || status > line.worstStatus {
		return cost{}, errors.Join(fmt.Errorf("%w\n%.1000s", err, &complaints), w.restore())
	}
	return cost{took, state.UserTime() + state.SystemTime()}, w.restore()
}

func runOnTerminal(cmd *exec.Cmd, typed string, screen io.Writer) error {
	terminal, err := pty.Start(cmd)
	if err != nil {
		return err
	}
	defer terminal.Close()
	_, err = io.WriteString(terminal, typed)
	_, _ = io.Copy(screen, terminal) // Linux ends a terminal's output with an error
	return errors.Join(err, cmd.Wait())
}

// widenDuringSession gives the plugin's hook a change to tell of.
func widenDuringSession(w *workload, cmd *exec.Cmd) error {
	const event = `{"hook_event_name": "PostToolUse", "session_id": "one"}`
	earlier := w.command("hook")
	earlier.Stdin, cmd.Stdin = strings.NewReader(event), strings.NewReader(event)
	return errors.Join(earlier.Run(), w.widen("wget"))
}

// widen allows one more program, as something other than the user might.
func (w *workload) widen(program string) error {
	name := w.project + "/.claude/settings.local.json"
	return w.Write(name, strings.Replace(w.settings[name], `"allow": [`, `"allow": ["Bash(`+program+` *)",`, 1))
}
