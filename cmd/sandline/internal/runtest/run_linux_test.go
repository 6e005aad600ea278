package runtest

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestRunPassesOnlyThreeDescriptors(t *testing.T) {
	inBothModes(t, func(m *machine) {
		m.host(`sandline run -c 'ls /proc/$$/fd; touch "$TMPDIR/x"' 3<README 7</ 9>>README`).succeeds().prints("0\n1\n2\n")
	})
}

func TestRunGivesTheTrueStatus(t *testing.T) {
	m := newMachine(t)
	m.run("exit 143").ends("exit status 143")
	m.run("kill -TERM $$").ends("signal: terminated")
	m.run("ulimit -c 0; kill -SEGV $$").ends("exit status 139")
	m.exec("sandline", "run", "no-such-program").ends("exit status 127").says("no-such-program")
	m.exec("sandline", "run", "printf", "%s|", "a b", "$HOME", "--trust").succeeds().prints("a b|$HOME|--trust|")
	m.exec("sandline", "run").ends("exit status 2").says("-c COMMAND")
	m.run("true", "--", "true").ends("exit status 2")
	m.run("true", "--add-dir", "absent").ends("exit status 2").says("not a folder")
	m.run("true", "--publish", "70000").ends("exit status 125").says("70000 is not a port")
}

func TestRunPassesSignalsOn(t *testing.T) {
	m := newMachine(t)
	for _, c := range []struct {
		trap   string
		signal syscall.Signal
		status string
	}{
		{"", syscall.SIGTERM, "signal: terminated"},
		{"trap 'exit 7' TERM", syscall.SIGTERM, "exit status 7"},
		{"trap 'exit 0' TERM", syscall.SIGTERM, "exit status 143"},
		{"trap 'exit 0' USR1", syscall.SIGUSR1, "exit status 0"},
		{"setsid sleep 1000 & trap '' TERM HUP", syscall.SIGKILL, "signal: killed"}, // the output ends only if all die
	} {
		d := m.onPipes("sandline", "run", "-c", c.trap+"\necho ready; while :; do read -t 0.05; done").expect("ready")
		m.check(d.cmd.Process.Signal(c.signal))
		d.ends(c.status)
	}
}

func TestRunStreams(t *testing.T) {
	inBothModes(t, func(m *machine) {
		m.write("home/list", "a\nb\nc\n")
		m.host(`echo in | sandline run -c 'cat; echo err >&2'`).succeeds().prints("in\n").says("err\n")
		m.host(`sandline run yes | head -1`).succeeds().prints("y\n")
		m.host(`sandline run -c 'echo one; echo two >>/dev/stdout' >>out; cat out`).succeeds().prints("one\ntwo\n")
		m.host(`{ sandline run -c 'head -c 2 >/dev/null'; cat; } <~/list`).succeeds().prints("b\nc\n")
		m.host(`sandline run -c 'echo changed >/proc/self/fd/0; true' <~/list; cat ~/list`).succeeds().prints("a\nb\nc\n")
	})
}

func TestRunEnvironment(t *testing.T) {
	m := newMachine(t)
	m.env = append(m.env, "KEPT=1", "TOKEN=t", "https_proxy=http://127.0.0.1:1")
	m.settings(`{"env": {"ADDED": "2", "HTTP_PROXY": "elsewhere"},
		"sandbox": {"credentials": {"envVars": [{"name": "TOKEN", "mode": "deny"}]}}}`)
	m.run(`echo $KEPT $ADDED ${TOKEN-gone} $SANDLINE $NO_PROXY; [[ $HTTP_PROXY = $https_proxy && $https_proxy != *:1 ]]`, "--no-guard").
		succeeds().prints("1 2 gone mounts localhost,127.0.0.1,::1\n")
}

func TestRunRefusesALinkedTempFolder(t *testing.T) {
	m := newMachine(t)
	m.host(`mkdir ../tmp; ln -s ~ ../tmp/claude-$UID`).succeeds()
	m.run("echo ran").ends("exit status 125").prints("").says("symbolic link", "CLAUDE_CODE_TMPDIR")
}

func TestRunWidensOnlyWhenTrusted(t *testing.T) {
	m := newMachine(t)
	m.write("home/out/x", "")
	m.write("project/.claude/settings.json", `{"sandbox": {"filesystem": {"allowWrite": ["~/out"]}}}`)
	m.run("touch ~/out/x").ends("exit status 1").says("not trusted", "allowWrite", "--trust", "sandline allow write ~/out\n")
	m.run("touch ~/out/x", "--trust").succeeds()
	m.run("touch ~/out/x", "--add-dir", "../home/out").succeeds()
}

func TestRunStopsAtBrokenSettings(t *testing.T) {
	m := newMachine(t)
	m.settings("{\n\"permissions\": {\"deny\": [\"Edit(x)\",]}}")
	m.run("echo ran").ends("exit status 125").prints("").says("settings.json:2")
}

func TestRunExplainsEachBlockOnce(t *testing.T) {
	m := newMachine(t)
	m.write("home/.ssh/id", "")
	m.settings("{\"permissions\": {\"deny\": [\"Edit(./kept)\"]},\n\"sandbox\": {\"network\": {\"deniedDomains\": [\"bad.example.com\"]}}}")
	const file = "~/.claude/settings.json"
	got := m.run(`exec 2>/dev/null; for i in 1 2; do touch kept; curl -s bad.example.com new.example.com >/dev/null; done
		touch ~/$'\e[2J'; cat ~/.ssh/id`, "--events", m.path("events")).ends("exit status 1").says(
		"blocked a write to "+m.path("project/kept"), `"Edit(./kept)" at `+file+":1; to allow it, remove that entry",
		"blocked a connection to bad.example.com:80", file+":2", "sandline allow connect new.example.com\n",
		`home/\x1b[2J`, ".ssh/id is hidden")
	if strings.Count(got.stderr, "\n") != 5 || strings.Contains(got.stderr, "\x1b") {
		t.Errorf("want five plain lines, got:\n%q", got.stderr)
	}
	events := map[string]int{}
	for line := range strings.Lines(m.read("events")) {
		var e struct {
			Kind, Decision, Host, Path, File string
			Port, Line                       int
		}
		m.check(json.Unmarshal([]byte(line), &e))
		events[strings.ReplaceAll(fmt.Sprint(e), m.root, "")]++
	}
	if diff := cmp.Diff(map[string]int{
		"{write deny  /project/kept /home/.claude/settings.json 0 1}":      1,
		"{write deny  /home/\x1b[2J  0 0}":                                 1,
		"{network deny bad.example.com  /home/.claude/settings.json 80 2}": 1,
		"{read deny  /home/.ssh/id  0 0}":                                  1,
		"{network ask new.example.com   80 0}":                             1,
	}, events); diff != "" {
		t.Error(diff)
	}
}

func TestRunKeepsItsEventsFromTheCommand(t *testing.T) {
	inBothModes(t, func(m *machine) {
		m.write("project/logs/events", "earlier\n")
		got := m.run(`exec 2>/dev/null; curl -s new.example.com >/dev/null
			for attempt in ': >logs/events' 'echo forged >>logs/events' 'rm logs/events' 'mv logs moved' 'ln logs/events alias'; do
				(eval "$attempt") && echo "$attempt"
			done; touch logs/other`, "--events", "logs/events").succeeds().prints("")
		if m.guard == "on" {
			got.says("project/logs/events: this run's events are recorded there")
		}
		if events := m.read("project/logs/events"); !strings.HasPrefix(events, "earlier\n{\"kind\":\"network\"") || strings.Contains(events, "forged") {
			m.Errorf("the events are %q", events)
		}
	})
}

func TestRunSendsEventsToAStream(t *testing.T) {
	m := newMachine(t)
	m.exec("bash", "-ec", `sandline run --events /dev/stdout -c 'curl -s new.example.com >/dev/null; echo own >>/dev/stdout' >>output`).succeeds()
	if got := m.read("project/output"); !strings.Contains(got, `"host":"new.example.com"`) || !strings.Contains(got, "own\n") {
		t.Errorf("the output is %q", got)
	}
}

func TestRunNeverGoesUnsandboxed(t *testing.T) {
	m := newMachine(t)
	m.exec("bwrap", "--dev-bind", "/", "/", "--unshare-user", "--disable-userns", "sandline", "run", "-c", "echo ran").
		ends("exit status 125").prints("").says("namespaces")
	m.write("managed/managed-settings.json", `{"sandbox": {"bwrapPath": "/absent/bwrap"}}`)
	m.run("echo ran").ends("exit status 125").prints("").says("bubblewrap")
}

func TestGlobsOverAHundredThousandFiles(t *testing.T) {
	m := newMachine(t)
	for dir := range 100 {
		first := fmt.Sprintf("project/%d/0.txt", dir)
		m.write(first, "")
		for file := 1; file < 1000; file++ { // links are much quicker to make than files
			m.check(os.Link(m.path(first), m.path(fmt.Sprintf("project/%d/%d.txt", dir, file))))
		}
	}
	m.write("project/57/.env", "secret")
	m.settings(`{"permissions": {"deny": ["Read(**/.env)"]}}`)
	m.run("cat 57/.env 57/0.txt README").ends("exit status 1").prints("hello\n")
	m.settings(`{"permissions": {"deny": ["Read(**/*.txt)"]}}`)
	m.run("echo ran").ends("exit status 125").prints("").says("Read(**/*.txt)", "settings.json:1")
}
