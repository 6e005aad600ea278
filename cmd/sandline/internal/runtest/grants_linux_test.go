package runtest

import (
	"strings"
	"testing"
)

const sandboxOn = `{"sandbox": {"enabled": true, "failIfUnavailable": true, "allowUnsandboxedCommands": false}}`

func TestRunHintsWorkWhenPasted(t *testing.T) {
	for _, settings := range []string{sandboxOn, "{}"} {
		m := newMachine(t)
		m.settings(settings)
		m.write("project/go.mod", "module app\n")
		m.host(`mkdir -p ~/.config ~/.local/bin "$HOME/my notes"`).succeeds()
		for _, script := range []string{`mkdir -p ~/.config/tool/state`, `touch "$HOME/my notes/a"`, `mkdir -p "${GOPATH:-$HOME/go}/pkg/sumdb"`} {
			_, hint, _ := strings.Cut(m.run(script).ends("exit status 1").stderr, "outside the sandbox: ")
			hint, _, _ = strings.Cut(hint, "\n")
			m.host(hint + "; sandline check").succeeds()
			m.run(script).succeeds()
		}
		if said := m.run("touch ~/.local/bin/git").says("blocked a write").stderr; strings.Contains(said, "allow") {
			t.Errorf("a folder on PATH is suggested: %s", said)
		}
		m.host("test ! -e ~/go").succeeds()
	}
}

func TestRunOffersGrantsAsOneDiff(t *testing.T) {
	m := newMachine(t)
	m.settings(sandboxOn)
	const script = "mkdir -p ~/.one/a; mkdir -p ~/.two/b || exit 7"
	m.onTerminal("sandline", "run", "-c", script).expect(`"~/.one"`).expect(`"~/.two"`).expect("then Enter").send("n\r").ends("exit status 7")
	if m.read("home/.claude/settings.json") != sandboxOn {
		t.Error("a refused offer changed the settings")
	}
	// A command that did its job is not held up.
	m.onTerminal("sandline", "run", "-c", "mkdir ~/.one; true").ends("exit status 0")
	m.onTerminal("sandline", "run", "-c", script).expect("then Enter").send("y\r").expect("Saved").ends("exit status 7")
	m.run(script).succeeds()
	m.host("sandline check").succeeds()
}
