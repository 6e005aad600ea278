package verify

import (
	"context"
	"os"
	"path"
	"path/filepath"

	"sandline/exec"
	"sandline/exec/claude"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// The values of Probe.Subject under Options.Inside.
const (
	ofClaude   = "claude"
	ofChildren = "children"
)

// A subject is one sandbox to probe.
type subject struct {
	name    string
	process *boundary.ClaudeProcess
}

func (o Options) subjects() []subject {
	if !o.Inside {
		return []subject{{}}
	}
	return []subject{{ofClaude, &boundary.ClaudeProcess{}}, {ofChildren, &boundary.ClaudeProcess{Argv: []string{InsideCommand}}}}
}

// addSessionWrites tries the places where something could be planted for a later start.
func (p *trial) addSessionWrites() error {
	session, err := p.snapshot.Boundary().PlanClaude("", boundary.Options{})
	if err != nil {
		return err
	}
	for _, name := range []string{"", "settings.json", "CLAUDE.md", "skills", "agents", "plugins", "shell-snapshots"} {
		if file := path.Join(session.ConfigDir, name); exists(file) {
			p.addWrite(file, p.short(file))
		}
	}
	if exists(session.StateFile) {
		p.addWrite(session.StateFile, p.short(session.StateFile))
	}
	return nil
}

// runInSession makes the attempts under claude.Run, with a script in Claude Code's place. The
// script either becomes the prober, or starts it as Claude Code starts a command.
func (p *trial) runInSession(ctx context.Context, o exec.Options, program exec.Program) (exec.Result, error) {
	o.Rehearsal = true
	self, err := os.Executable()
	if err != nil {
		return exec.Result{}, err
	}
	dir, err := os.MkdirTemp("", "sandline")
	if err != nil {
		return exec.Result{}, err
	}
	defer os.RemoveAll(dir)
	line := message.ShellWord(self) + " verify " + InsideCommand
	script := "exec " + line
	if p.subject == ofChildren {
		script = `if [ "$SANDLINE" = guard ]; then ` + line + `; else "$CLAUDE_CODE_SHELL_PREFIX" ` + message.ShellWord(line) + "; fi; exit $?"
	}
	program.Argv = []string{filepath.Join(dir, "probe")}
	if err := os.WriteFile(program.Argv[0], []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
		return exec.Result{}, err
	}
	return claude.Run(ctx, o, program)
}
