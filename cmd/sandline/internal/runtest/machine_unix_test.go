//go:build linux || darwin

package runtest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"sandline/cmd/sandline/internal/cli"
	"sandline/platform"
	"sandline/platform/platformtest"
)

// patience is how long a test waits before it calls something stuck.
const patience = 2 * time.Minute

func TestMain(m *testing.M) {
	platform.Init()
	testscript.Main(m, map[string]func(){"sandline": func() {
		os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}})
}

func TestAsOrdinaryUser(t *testing.T) { platformtest.RerunUnprivileged(t, "^Test(Run|Shell|System)") }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// need skips a test for want of a program, except in CI.
func need(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "true" {
			t.Fatal(err)
		} else if err != nil {
			t.Skip(err)
		}
	}
}

// machine is a scratch home, managed folder and project.
type machine struct {
	*testing.T
	root  string
	env   []string
	guard string // "on" or "off", if the test chose a mode
}

func newMachine(t *testing.T) *machine {
	need(t, "curl")
	if runtime.GOOS == "linux" {
		need(t, "bwrap")
	}
	platformtest.RestoreSignals()
	m := &machine{T: t, root: must(filepath.EvalSymlinks(t.TempDir()))}
	m.env = []string{
		"PATH=/usr/bin:/bin:" + os.Getenv("PATH"), "HOME=" + m.path("home"), "SANDLINE_MANAGED_DIR=" + m.path("managed"),
		"CLAUDE_CODE_TMPDIR=" + m.path("tmp"), "SHELL=/bin/bash", "TERM=xterm", "LANG=C", "SANDLINE_CLAUDE_VERSION=newest",
	}
	m.check(os.Mkdir(m.path("managed"), 0o777))
	m.write("home/.gitconfig", "[user]\nname = user\nemail = user@example.com\n")
	m.write("project/README", "hello\n")
	return m
}

// inBothModes runs a test with the guard, and with mounts alone.
func inBothModes(t *testing.T, test func(m *machine)) {
	for _, guard := range []string{"on", "off"} {
		t.Run("guard-"+guard, func(t *testing.T) {
			m := newMachine(t)
			m.guard, m.env = guard, append(m.env, "SANDLINE_GUARD="+guard)
			test(m)
		})
	}
}

func (m *machine) path(name string) string { return filepath.Join(m.root, name) }

func (m *machine) check(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *machine) write(name, text string) {
	m.check(os.MkdirAll(filepath.Dir(m.path(name)), 0o777))
	m.check(os.WriteFile(m.path(name), []byte(text), 0o666))
}

func (m *machine) read(name string) string {
	text, _ := os.ReadFile(m.path(name))
	return string(text)
}

// settings saves the user's settings in one step.
func (m *machine) settings(text string) {
	m.write("home/.claude/next", text)
	m.check(os.Rename(m.path("home/.claude/next"), m.path("home/.claude/settings.json")))
}

func (m *machine) allowHosts(hosts ...string) {
	m.settings(`{"sandbox": {"network": {"allowedDomains": ["` + strings.Join(hosts, `", "`) + `"]}}}`)
}

func (m *machine) command(argv ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(m.Context(), patience)
	m.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = m.path("project"), m.env
	return cmd
}

// outcome is how a program ended, such as "exit status 0", and what it printed.
type outcome struct {
	m                      *machine
	status, stdout, stderr string
}

func (m *machine) exec(argv ...string) outcome {
	m.Helper()
	var stdout, stderr strings.Builder
	cmd := m.command(argv...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		m.Fatal(err)
	}
	return outcome{m, cmd.ProcessState.String(), stdout.String(), stderr.String()}
}

func (m *machine) host(script string) outcome { return m.exec("bash", "-ec", script) }

func (m *machine) run(script string, flags ...string) outcome {
	return m.exec(append([]string{"sandline", "run", "-c", script}, flags...)...)
}

func (o outcome) ends(status string) outcome {
	o.m.Helper()
	if o.status != status {
		o.m.Fatalf("got %s, want %s\nstdout: %s\nstderr: %s", o.status, status, o.stdout, o.stderr)
	}
	return o
}

func (o outcome) succeeds() outcome { o.m.Helper(); return o.ends("exit status 0") }

func (o outcome) prints(want string) outcome {
	o.m.Helper()
	if o.stdout != want {
		o.m.Errorf("printed %q, want %q\nstderr: %s", o.stdout, want, o.stderr)
	}
	return o
}

func (o outcome) says(parts ...string) outcome {
	o.m.Helper()
	for _, part := range parts {
		if !strings.Contains(o.stderr, part) {
			o.m.Errorf("stderr lacks %q:\n%s", part, o.stderr)
		}
	}
	return o
}
