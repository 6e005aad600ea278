package runtest

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

func (m *machine) shell(flags ...string) *dialogue {
	m.write("home/.bashrc", "PS1='mine> '")
	return m.onTerminal(append([]string{"sandline", "shell"}, flags...)...).expect(prompt + "mine> ")
}

func TestShellJobControl(t *testing.T) {
	inBothModes(t, func(m *machine) {
		d := m.shell()
		mode := "protected by the guard"
		if m.guard == "off" {
			mode = "protected by mounts alone"
		}
		if !strings.Contains(d.transcript(), mode) {
			m.Errorf("the greeting lacks %q: %q", mode, d.transcript())
		}
		d.send("sed -u s/^/got:/ </dev/tty\r").expect("/dev/tty").expect("\n").send("one\r").expect("got:one")
		d.send("\x1a").expect("Stopped").expect(prompt)
		d.send("fg\r").expect("sed -u").send("two\r").expect("got:two")
		d.send("\x03").expect(prompt).send("echo status $?; stty size\r").expect("status 130").expect("24 80")
		m.check(pty.Setsize(d.input, &pty.Winsize{Rows: 50, Cols: 132}))
		d.send("until [[ $(stty size) = 50* ]]; do :; done; stty size\r").expect("50 132").expect(prompt)
		d.send("exit 3\r").ends("exit status 3")
		if strings.Contains(d.transcript(), "blocked") {
			m.Errorf("a plain shell was blocked: %q", d.transcript())
		}
		if modes := must(unix.IoctlGetTermios(int(d.input.Fd()), unix.TCGETS)); modes.Lflag&unix.ICANON == 0 {
			m.Error("the terminal was left in raw mode")
		}
	})
}

func TestShellEndsOnSIGTERM(t *testing.T) {
	m := newMachine(t)
	d := m.shell()
	m.check(d.cmd.Process.Signal(syscall.SIGTERM))
	d.ends("signal: hangup")
}

func TestRunKeepsATerminalThatTheCommandHasClosed(t *testing.T) {
	newMachine(t).onTerminal("sandline", "run", "-c", "exec <&- >&- 2>&-; sleep 0.2; echo late >/dev/tty; exit 7").expect("late").ends("exit status 7")
}

func TestRunNeverHoldsTheUsersTerminal(t *testing.T) {
	m := newMachine(t)
	m.write("project/look", `for n in 0 1 2; do
		if [[ /proc/$$/fd/$n -ef /dev/pts/0 ]]; then kinds+=" own"; elif [[ -t $n ]]; then kinds+=" USER"; else kinds+=" other"; fi
		done; echo "kinds$kinds."`)
	for redirection, want := range map[string]string{
		"": "own own own", "2>log": "own own other", "</dev/null": "other other other", "| cat": "other other other",
	} {
		m.onTerminal("bash", "-c", "sandline run bash look "+redirection).expect("kinds " + want + ".").ends("exit status 0")
	}
}

func TestRunSuspendsInAPipeline(t *testing.T) {
	m := newMachine(t)
	d := m.onTerminal("bash", "--norc", "-i")
	d.send("sandline run -c 'trap \"echo went-on\" CONT; echo ready$?; while :; do read -t 0.05; done' | cat\r").expect("ready0")
	d.send("\x1a").expect("Stopped").send("fg\r").expect("\nwent-on")
	d.send("\x03").expect("^C").expect("bash").send("exit 3\r").ends("exit status 3")
}

func TestShellAsksAboutHosts(t *testing.T) {
	m := newMachine(t)
	m.playInternet(reached)
	d := m.shell("--trust")
	fetch := func(host string) { d.send(fmt.Sprintf("curl -sf %s.example.com || echo status $?\r", host)) }
	answer := func(host, keys string) *dialogue {
		fetch(host)
		return d.expect("Allow a connection to " + host + ".example.com, port 80?").expect(question).send(keys)
	}
	answer("once", "y\r").expect("reached").expect(prompt)
	answer("once", "what\r").expect(question).send("n\r").expect("status 22").expect(prompt)
	answer("shell", "s\r").expect("reached").expect(prompt)
	answer("always", "a\r").expect("reached").expect(prompt)
	for _, host := range []string{"shell", "always"} {
		fetch(host)
		d.expect("reached").expect(prompt)
	}
	d.send("exit\r").ends("exit status 0")
	if saved := m.read("project/.claude/settings.local.json"); strings.Count(saved, "example.com") != 1 {
		t.Errorf("saved %s", saved)
	}
	m.run("curl -sf always.example.com", "--trust").succeeds().prints("reached\n")
	if got := d.transcript(); strings.Count(got, "Allow a connection") != 4 || strings.Contains(got, "Restart") {
		t.Errorf("want four questions, got %q", got)
	}
}

func TestShellSavesHostsAndStaysProtected(t *testing.T) {
	inBothModes(t, func(m *machine) {
		m.playInternet(reached)
		d := m.shell("--trust")
		for _, host := range []string{"first.example.com", "second.example.com"} { // creates the file, then replaces it
			d.send("curl -sf " + host + "\r").expect(question).send("a\r").expect("reached").expect(prompt)
			if !strings.Contains(m.read("project/.claude/settings.local.json"), host) {
				m.Fatalf("%s was not saved: %q", host, d.transcript())
			}
			d.send("echo >>.claude/settings.local.json; echo status $?\r").expect("status 1")
		}
		d.send("exit 3\r").ends("exit status 3")
	})
}

func TestShellDoesNotOfferToSaveOverAPlaceholder(t *testing.T) {
	m := newMachine(t)
	m.write("project/.claude/settings.json", "{}")
	m.shell("--trust", "--no-guard").send("curl -sf example.com; exit\r").expect("for this shell  [n] deny").send("\r").ends("exit status 22")
}

func TestRunCannotAnswerOrDrawOverAQuestion(t *testing.T) {
	m := newMachine(t)
	m.playInternet(reached)
	d := m.onTerminal("sandline", "run", "-c", `printf '\e]0;unfinished'
		(until [[ -e asked ]]; do sleep 0.02; done; printf 'y\r\nFORGED' >/dev/tty; touch drawn) &
		curl -sf example.com; status=$?; wait; read -t 0.01 keys; echo "status $status, keys [$keys]"`)
	d.expect("\x18\x1b\\").expect("Allow a connection to example.com").expect(question)
	m.write("project/asked", "")
	d.await("the command's attempt", func() bool { return m.host("test -e drawn").status == "exit status 0" })
	d.send("\x1bP1$ry\r\x1b\\") // the terminal's reply to a query
	d.send("n\r").expect("n\r\n").expect("FORGED").expect("status 22, keys []").ends("exit status 0")
}

func TestRunAsksBesideAPipeline(t *testing.T) {
	m := newMachine(t)
	m.playInternet(reached)
	d := m.onTerminal("bash", "-c", `echo piped | sandline run -c 'curl -sf example.com; cat' | tr a-z A-Z`)
	d.expect(question).send("y\r").expect("REACHED").expect("PIPED").ends("exit status 0")
	if strings.Contains(d.transcript(), "always") {
		t.Errorf("an untrusted folder cannot save a host: %q", d.transcript())
	}
}

func TestShellOffersARestart(t *testing.T) {
	m := newMachine(t)
	d := m.shell()
	m.settings(`{"permissions": {"deny": ["Edit(./a)"]}}`)
	d.expect("Restart the shell").expect(question).send("n\r").expect("\n")
	d.send("touch a; echo status $?\r").expect("status 0")
	m.settings(`{"permissions": {"deny": ["Edit(./b)"]}}`)
	d.expect("Restart the shell").expect(question).send("r\r").expect("sandboxed shell").expect(prompt)
	d.send("touch b; exit\r").ends("exit status 1")
}

func TestShellStopsWhenProtectionIsLost(t *testing.T) {
	m := newMachine(t)
	d := m.shell("--no-guard")
	d.await("the shell's end", func() bool {
		m.host("rmdir .mcp.json || true")
		return strings.Contains(d.transcript(), ".mcp.json")
	})
	d.ends("exit status 125")
}

func TestShellSaysWhatIsHiddenAndWhy(t *testing.T) {
	inBothModes(t, func(m *machine) {
		m.write("project/api/.env", "secret")
		m.settings(`{"permissions": {"deny": ["Read(**/.env)"]}}`)
		d := m.shell().send("cd api; cat .env\r")
		d.expect(`project/api/.env is hidden from the command: permissions.deny "Read(**/.env)" at ~/.claude/settings.json:1`)
		d.send("cat .env; exit\r").ends("exit status 1")
		if strings.Count(d.transcript(), "is hidden") != 1 {
			m.Errorf("want one note, got %q", d.transcript())
		}
	})
}

func TestShellWithdrawsAQuestionThatNobodyWaitsFor(t *testing.T) {
	m := newMachine(t)
	m.playInternet(reached)
	d := m.shell()
	d.send("curl -s a.example.com & until [[ -e asked ]]; do sleep 0.02; done; kill $!; wait; echo gone$?\r").expect(question)
	m.write("project/asked", "")
	d.expect("gone0").expect(prompt)
	d.send("curl -s a.example.com; exit\r").expect(question).send("y\r").expect("reached").ends("exit status 0")
}

func TestShellSpeaksJapanese(t *testing.T) {
	m := newMachine(t)
	m.env = append(m.env, "SANDLINE_LANG=ja")
	m.write("home/.ssh/id", "")
	d := m.shell().send("curl -s example.com >/dev/null; cat ~/.ssh/id; exit\r")
	d.expect("example.com のポート 80 への接続を許可しますか?").expect("[n] 拒否").expect("Enter: ").send("n\r")
	d.expect("このホストはどのリストにもありません。承認もされませんでした").expect(".ssh/id はコマンドから隠されています").ends("exit status 1")
	if got := m.exec("sandline", "doctor").stdout; !strings.Contains(got, "サンドボックスを使えます") || !strings.Contains(d.transcript(), "サンドボックス内のシェル") {
		t.Errorf("doctor said %q, and the shell %q", got, d.transcript())
	}
}

func TestShellWithdrawsARestartWhenTheSettingsChangeBack(t *testing.T) {
	m := newMachine(t)
	m.settings("{}")
	d := m.shell()
	m.settings(`{"permissions": {"deny": ["Edit(./a)"]}}`)
	d.expect("Restart the shell").expect(question)
	m.settings("{}")
	d.expect("no answer is needed").send("exit 3\r").ends("exit status 3")
}
