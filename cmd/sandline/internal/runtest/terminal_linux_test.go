package runtest

import (
	"strings"
	"testing"
)

// askLater starts a background job that connects to an unlisted host once the file "go" exists.
const askLater = "(until [ -e go ]; do sleep 0.05; done; curl -s http://unlisted.example.com/; echo job-$((1+1))) &\r"

func TestABackgroundQuestionGivesWayToTyping(t *testing.T) {
	m := newMachine(t)
	d := m.shell().send(askLater).expect("[1]").expect("mine> ")
	m.write("project/go", "")
	d.expect("then Enter").send("echo typed-$((6*7))\r").expect("typed-42")
	d.await("the hint", func() bool { return strings.Contains(d.transcript(), "Press Ctrl-] to answer") })
	d.send("\x1d").expect("then Enter").send("ｎｏ\r").expect("job-2")
}

func TestABackgroundQuestionLeavesAHalfTypedLineAlone(t *testing.T) {
	m := newMachine(t)
	d := m.shell().send(askLater).expect("[1]").expect("mine> ").send("echo half").expect("echo half")
	m.write("project/go", "")
	d.expect("\r\x1b[K").expect("unlisted.example.com").expect("Press Ctrl-] to answer").expect("mine> echo half")
	d.send("-$((6*7))\r").expect("half-42")
	if strings.Contains(d.transcript(), "then Enter") {
		t.Errorf("the question took the keyboard: %q", d.transcript())
	}
}

func TestAQuestionWaitsBesideAFullScreenProgram(t *testing.T) {
	m := newMachine(t)
	d := m.shell().send(askLater).expect("[1]").expect("mine> ")
	d.send(`bash -c 'trap "echo redrawn-$((1+1))" WINCH; printf "\e[?1049h"; touch go; while sleep 0.05; do :; done'` + "\r")
	d.expect("\x1b7\x1b[H").expect("unlisted.example.com").expect("Ctrl-]").send("\x1d").expect("then Enter").send("n\r").expect("redrawn-2")
}

func TestARestartKeepsTheFolderAndTheHistory(t *testing.T) {
	for _, shell := range []string{"bash", "zsh", "fish"} {
		t.Run(shell, func(t *testing.T) {
			need(t, shell)
			m := newMachine(t)
			m.write("project/sub/here", "")
			m.write("home/.bashrc", "PS1='> '")
			m.write("home/.zshrc", "")
			m.write("home/.config/fish/config.fish", "")
			d := m.onTerminal("env", "SHELL="+shell, "TERM_PROGRAM=vscode", "sandline", "shell").expect(prompt)
			d.send("cd sub; printf 'marked-%s' once\r").expect("marked-once").expect("/sub/\a").expect(prompt)
			if shell != "fish" && !strings.Contains(d.transcript(), "\x1b]633;D;0\a") {
				t.Errorf("the command's end is not marked: %q", d.transcript())
			}
			m.write("project/.claude/settings.json", `{"permissions": {"deny": ["Read(./new)"]}}`)
			d.expect("then Enter").send("yes\r").expect("sandboxed shell").expect(prompt)
			if d.send("ls\r").expect("here"); shell != "fish" { // only fish 4 can be given a history
				d.send("history | grep -c 'marke[d]-' | sed s/^/count-/\r").expect("count-1")
			}
		})
	}
}

func TestTmuxStartsInTheShell(t *testing.T) {
	need(t, "tmux")
	newMachine(t).shell().send("TERM=xterm tmux new 'echo inside-$((6*7)); sleep 600'\r").expect("inside-42")
}
