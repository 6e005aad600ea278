package claudetest

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"sandline/policy/conformance/claude"
)

// terminal is a tmux pane with a shell on the machine.
type terminal struct {
	*machine
	socket string
}

func (m *machine) openTerminal() terminal {
	_, err := exec.LookPath("tmux")
	need(m.T, err)
	term := terminal{m, m.Path("/tmux")}
	term.tmux(append([]string{"-u", "-f", "/dev/null", "new-session", "-d", "-x", "110", "-y", "40"}, m.Argv("env", "PS1=ready> ", "bash", "--norc")...)...)
	m.Cleanup(func() { _ = exec.Command("tmux", "-S", term.socket, "kill-server").Run() })
	term.see("ready>")
	return term
}

func (t terminal) tmux(args ...string) string {
	t.Helper()
	output, err := exec.Command("tmux", append([]string{"-S", t.socket}, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("tmux %v: %v: %s", args, err, output)
	}
	return string(output)
}

func (t terminal) keys(keys ...string) { t.tmux(append([]string{"send-keys"}, keys...)...) }

// enter types a line. Enter comes apart, or Claude Code would take it for part of a paste.
func (t terminal) enter(line string) {
	t.keys("-l", line)
	t.see(line)
	t.keys("Enter")
}

// choose answers one of Claude Code's prompts, which ignores keys that come too soon.
func (t terminal) choose(key, prompt string) {
	t.Helper()
	var pressed time.Time
	t.await("an answer to "+prompt, func() (string, bool) {
		screen := t.tmux("capture-pane", "-p", "-J")
		showing := strings.Contains(screen, prompt) && strings.Contains(screen, "esc to cancel")
		if showing && time.Since(pressed) > 2*time.Second {
			pressed = time.Now()
			t.keys(key)
		}
		return screen, !showing
	})
}

// see waits until the screen has each part, and lacks each that starts with "!".
func (t terminal) see(parts ...string) {
	t.Helper()
	var screen string
	t.await(strings.Join(parts, ", "), func() (string, bool) {
		screen = t.tmux("capture-pane", "-p", "-J")
		for _, part := range parts {
			if absent, negated := strings.CutPrefix(part, "!"); strings.Contains(screen, absent) == negated {
				return screen, false
			}
		}
		return screen, true
	})
	t.Logf("%q:\n%s", parts, strings.TrimSpace(screen))
}

func TestTheInteractiveInterface(t *testing.T) {
	for name, fullScreen := range map[string]string{"main screen": "0", "alternate screen": "1"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t, files{"~/.claude/settings.json": `{"sandbox": {"enabled": true}, "statusLine": {"type": "command", "command": "echo status from $SANDLINE"}}`})
			m.serve(claude.Bash("curl -s http://first.example.com/ http://second.example.com/"), claude.Bash("./hold"))
			m.check(m.Write(files{"hold": "#!/bin/sh\nexec flock lock sh -c 'echo held >lock; sleep 600'\n"}))
			m.Env = append(m.Env, "CLAUDE_CODE_NO_FLICKER="+fullScreen)
			term := m.openTerminal()
			term.enter("sandline claude -- --permission-mode default")
			term.see("status from guard")
			term.enter(claude.Cue)
			term.see("curl -s", "don’t ask again")
			term.choose("2", "curl *")
			term.see("Allow a connection to first.example.com", "[a] always", "!status from")
			term.keys("C-u", "y", "Enter")
			term.see("Allow a connection to second.example.com")
			term.keys("n", "Enter")
			term.see("./hold", "proceed?", "!Allow a connection", claude.Cue)
			term.choose("1", "proceed?")
			m.await("the command", func() (string, bool) { return "", m.Read("lock") != "" })
			term.keys("C-c")
			term.see("Interrupted", "status from guard")
			m.outside("flock lock true")

			term.keys("C-z")
			term.see("Stopped", "ready>")
			term.enter("fg")
			term.see("status from guard", "Interrupted")
			term.keys("-l", "typing")
			term.see("❯\u00a0typing")
			term.keys("C-u")

			term.enter("/exit")
			term.see("blocked 1 attempt", "sandline allow connect second.example.com", "+ permissions.allow", "Make these changes?", "then Enter")
			term.keys("y", "Enter")
			term.see("The changes were made.")
			m.expect("the local settings", m.Read(".claude/settings.local.json"), "Bash(curl")

			term.enter("clear; sandline claude -- --continue; echo status=$?")
			term.see(claude.Cue, "status from guard")
			term.enter("/exit")
			term.see("status=0", "!the sandbox blocked", "!your consent")
			m.expect("the history", m.outside("sandline history"), "confined every one", "!could not be read", "!unknown type")
		})
	}
}

func TestModelAndCdOnTheScreen(t *testing.T) {
	t.Parallel()
	m := newMachine(t, files{"~/.claude/settings.json": "{}\n", "~/other/README": "", "web/README": ""})
	m.serve()
	term := m.openTerminal()
	term.enter("sandline claude -- --permission-mode default")
	term.see("mode on")
	term.enter("/model haiku")
	term.see("Set model to")
	m.expect("the screen", term.tmux("capture-pane", "-p", "-J"), "saved as your default")
	m.expect("the settings", m.outside("cat ~/.claude/settings.json; ls -A ~/.claude"), `"model": "haiku"`, "!.tmp")

	term.enter("/cd ~/other")
	term.see("Can't move", "quit,")
	term.enter("/cd web")
	term.see("Moved to " + project + "/web")
	term.enter("/cd " + project + "/.")
	term.see("Moved to " + project + "\n")
	term.enter("/exit")
	term.see("ready>", "--resume", "!blocked", "!consent")
}
