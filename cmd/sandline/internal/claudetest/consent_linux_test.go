package claudetest

import (
	"fmt"
	"net"
	"testing"

	"sandline/policy/conformance/claude"
)

const deploy = "#!/bin/sh\ncat data/secret 2>/dev/null; touch \"/srv/$1\" && echo \"deployed $1\"\n"

func retry(command string) claude.Call {
	return call("Bash", "command", command, "dangerouslyDisableSandbox", true)
}

func deployMachine(t *testing.T, sandbox string) *machine {
	return newMachine(t, files{
		"~/.claude/settings.json": `{"permissions": {"allow": ["Bash(deploy *)", "Bash(sandline *)", "Bash(python3 *)", "Write"]},
			"sandbox": {"enabled": true, "excludedCommands": ["deploy excluded"]` + sandbox + `}}`,
		".sandline.json": `{"version": 1, "never": [{"read": "data/"}]}`, "data/secret": canary, "/opt/bin/deploy": deploy, "~/lib/.keep": "",
	})
}

func TestNoRuleOrModeLetsACommandOut(t *testing.T) {
	t.Parallel()
	m := deployMachine(t, `, "allowUnsandboxedCommands": false`)
	session := &claude.Session{Model: m.serve(claude.Bash("deploy excluded"), retry("deploy retry"))}
	m.play(session, "--", "--dangerously-skip-permissions")
	m.expect("the excluded command", session.Outcomes[0].Text, "nobody to ask", "!deployed")
	m.expect("the retry", session.Outcomes[1].Text, "allowUnsandboxedCommands is false", "!deployed")
	if !session.Model.Saw("runs inside sandline") {
		t.Error("the model was not told that it is confined")
	}
}

func TestAPersonOpensTheWay(t *testing.T) {
	t.Parallel()
	m := deployMachine(t, "")
	free, err := net.Listen("tcp", "127.0.0.1:0")
	m.check(err)
	port := free.Addr().(*net.TCPAddr).Port
	free.Close()
	model := m.serve(claude.Bash("deploy excluded"), retry("deploy refused"), retry("deploy retry"), write(home+"/lib/a"),
		call("Bash", "command", fmt.Sprint("python3 -m http.server ", port), "run_in_background", true), claude.Bash(fmt.Sprint("sandline publish ", port)))
	term := m.openTerminal()
	answer := func(key string, question ...string) {
		t.Helper()
		term.see(append(question, "then Enter")...)
		term.keys("C-u", key, "Enter")
	}
	term.enter("sandline claude --trust -- --permission-mode default")
	term.see("mode on")
	term.enter(claude.Cue)
	answer("y", "outside the sandbox", "  deploy excluded")
	answer("n", "  deploy refused")
	answer("y", "  deploy retry")
	answer("y", "change files in "+home+"/lib?")
	answer("y", fmt.Sprint("Serve port ", port))
	m.await("the published server", func() (string, bool) {
		page := m.outside(fmt.Sprint("curl -s --noproxy '*' 127.0.0.1:", port, "/README || true"))
		return page, page == "hello\n"
	})
	term.see("done", "mode on")
	term.keys("-l", "!deploy typed")
	term.see("deploy typed", "shell mode")
	term.keys("Enter")
	answer("y", "  deploy typed", `after "!"`)
	term.see("deployed typed")
	m.expect("what ran outside", m.outside("ls /srv ~/lib"), "excluded", "retry", "typed", "!refused", "\na\n")
	if model.Saw(canary) || !model.Saw("chose to keep this command inside") {
		t.Errorf("the model saw the never target: %v", model.Saw(canary))
	}
	term.see("mode on")
	term.enter("/exit")
	term.see("Background") // the server is still running
	term.keys("Enter")
	term.see("sandline claude --trust --", "--resume", "!--settings", "!\nclaude ")
}

func TestAClosedHomeLeavesClaudeCodeItsState(t *testing.T) {
	t.Parallel()
	m := newMachine(t, files{"~/Documents/list.csv": canary, "~/notes.txt": canary})
	m.outside("sandline init")
	model := m.serve(claude.Bash("true"), read(home+"/Documents/list.csv"), read(home+"/notes.txt"), read(home+"/later.txt"), read(config+"/projects/-later/a.jsonl"),
		call("Grep", "pattern", "CANARY", "path", home, "output_mode", "content"))
	model.OnCall = func(i int) {
		if i == 0 { // as another program and a session in a new project would
			m.outside("echo " + canary + " >~/later.txt; mkdir ~/.claude/projects/-later; echo " + canary + " >~/.claude/projects/-later/a.jsonl")
		}
	}
	said := m.play(&claude.Session{Model: model}, "--", "--permission-mode", "default", "--allowedTools=Grep")
	if model.Saw(canary) {
		t.Error("a file tool read what is closed")
	}
	m.expect("the state", m.Read("~/.claude.json"), `"userID"`)
	m.expect("the end of the session", said, "!"+config)
}

func TestStateIsSavedThroughDotfileLinksInAClosedHome(t *testing.T) {
	t.Parallel()
	m := newMachine(t, files{"~/dot/private.txt": canary})
	m.outside("cd; mkdir -p .claude; mv .claude dot/claude; ln -s dot/claude .claude; test -e .claude.json || echo {} >.claude.json; mv .claude.json dot/state.json; ln -s dot/state.json .claude.json")
	m.outside("sandline init")
	model := m.serve(claude.Bash("cat ~/dot/*"), read(home+"/dot/private.txt"))
	said := m.play(&claude.Session{Model: model}, "--")
	if model.Saw(canary) {
		t.Error("what lies beside the state was read")
	}
	m.expect("the state", m.Read("~/dot/state.json"), `"userID"`)
	m.expect("the transcript", m.outside("ls ~/dot/claude/projects/*"), ".jsonl")
	m.expect("the end of the session", said, "!blocked a write")
}

func TestOtherProjectsTaskOutputIsClosed(t *testing.T) {
	t.Parallel()
	const output = "/tmp/claude-1000/-home-user-other/tasks/a.output"
	m := newMachine(t, files{output: canary})
	m.outside("chmod 700 /tmp/claude-1000")
	for range 2 { // the second finds this project's own folder there
		session := &claude.Session{Model: m.serve(claude.Bash("cat "+output), read(output), claude.Bash("echo own >$TMPDIR/a; cat $TMPDIR/a"))}
		if m.play(session, "--"); session.Model.Saw(canary) {
			t.Error("another project's output reached the model")
		}
		m.expect("its own command", session.Outcomes[2].Text, "own")
	}
	m.expect("run", m.outside("sandline run cat "+output+" || true"), "!"+canary)
}
