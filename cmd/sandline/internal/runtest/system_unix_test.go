//go:build linux || darwin

package runtest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The tests in this file hold on Linux and on macOS, with either system's own tools.

const (
	prompt   = "(sandline) "
	question = "then Enter: "
)

func TestSystemCanSandbox(t *testing.T) {
	newMachine(t).exec("sandline", "doctor").succeeds()
}

func TestSystemLimitsFiles(t *testing.T) {
	m := newMachine(t)
	for _, name := range []string{"project/.env", "project/api/.env", "project/api/.git/config", "project/.claude/settings.json", "home/.ssh/id"} {
		m.write(name, "{}")
	}
	m.settings(`{"permissions": {"deny": ["Read(**/.env)"]}}`)
	m.run(`for attempt in 'echo >made' 'echo >"$TMPDIR/made"' 'cat README' 'echo >~/made' 'cat .env' 'cat api/.env' 'cat ~/.ssh/id' \
		'echo >.claude/settings.json' 'mv .claude moved' 'echo >api/.git/config' 'echo >.mcp.json'; do
			(eval "$attempt") >/dev/null 2>&1 && echo "$attempt"
		done; exit 7`).ends("exit status 7").prints("echo >made\necho >\"$TMPDIR/made\"\ncat README\n")
}

func TestSystemLimitsTheNetwork(t *testing.T) {
	m := newMachine(t)
	var addresses [2]string
	for i := range addresses {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "reached") }))
		defer server.Close()
		addresses[i] = server.Listener.Addr().String()
	}
	m.allowHosts(addresses[0])
	m.run(fmt.Sprintf(`curl -sf %s; curl -sf --noproxy none %[2]s || curl -sf --noproxy '*' %[2]s || echo refused`, addresses[0], addresses[1])).
		prints("reached\nrefused\n").says("blocked a connection to " + addresses[1])
}

// Every copy of each shell on PATH is tried, since bash 3.2 differs from later ones.
func TestSystemShellsAreMarked(t *testing.T) {
	for name, own := range map[string]string{"bash": "mine> ", "zsh": "mine> ", "fish": "mine> ", "sh": "$ "} {
		t.Run(name, func(t *testing.T) {
			need(t, name)
			for shell := range everyCopyOf(name) {
				m := newMachine(t)
				m.write("home/.bashrc", "PS1='mine> '")
				m.write("home/.zshrc", "PS1='mine> '")
				m.write("home/.config/fish/config.fish", "function fish_prompt; printf 'mine> '; end")
				m.write("home/bin/mktemp", "#!/bin/sh\nexit 1") // Apple's ignores TMPDIR, and so fails
				m.check(os.Chmod(m.path("home/bin/mktemp"), 0o755))
				m.env = append(m.env, "SHELL="+shell, "TERM=dumb", "TMPDIR="+m.root, "PATH="+m.path("home/bin")+":"+os.Getenv("PATH"))
				d := m.onTerminal("sandline", "shell").expect(prompt + own)
				if name != "fish" {
					d.send("tr a-z A-Z <<end\rhere\rend\r").expect("HERE").expect(prompt)
				}
				d.send("exit 3\r").ends("exit status 3")
				if left, _ := filepath.Glob(m.path("sandline-*")); left != nil {
					t.Errorf("%s left %q", shell, left)
				}
			}
		})
	}
}

func everyCopyOf(program string) map[string]bool {
	copies := map[string]bool{}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if found, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			copies[filepath.Join(must(filepath.EvalSymlinks(filepath.Dir(found))), program)] = true
		}
	}
	return copies
}

func TestSystemIsNotBlamedFromInsideASandbox(t *testing.T) {
	m := newMachine(t)
	m.settings(`{"sandbox": {"enabled": true}}`)
	got := m.run("sandline doctor; sandline doctor --json").stdout
	if !strings.Contains(got, "already a sandbox") || !strings.Contains(got, `"inside": true`) || strings.Contains(got, "this machine") || strings.Contains(got, "commands-fail") {
		t.Errorf("doctor said:\n%s", got)
	}
	m.run("sandline run true").ends("exit status 125").says("already a sandbox")
}
