//go:build editors

package editor_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const curlAllowed = `{
  "sandbox": {"enabled": true, "failIfUnavailable": true},
  "permissions": {"allow": ["Read(./資料/🔒.md)", "Bash(curl *)"]}
}
`

func TestHelixShowsTheGapAndClosesIt(t *testing.T) {
	need(t, "hx", "tmux")
	m := newMachine(t)
	m.allowCurl(t)
	if err := os.CopyFS(filepath.Join(m.home, ".config/helix"), os.DirFS("helix")); err != nil {
		t.Fatal(err)
	}
	hx := startInTmux(t, m, "hx", m.settings())

	hx.await("a diagnostic in the status line", func(screen string) bool { return strings.Contains(screen, "● 1") })
	hx.press("]", "d")
	hx.awaitText("unsandboxed-retry")
	hx.press("Space", "a")
	hx.awaitText("Bash(dangerouslyDisableSandbox:true)")
	hx.press("Enter")
	hx.await("the diagnostic to clear", func(screen string) bool {
		return strings.Contains(screen, "[+]") && !strings.Contains(screen, "● 1")
	})
	hx.press(":write", "Enter")
	hx.awaitText("written")
	m.expectGapClosed(t)
}

func (m machine) settings() string { return filepath.Join(m.project, ".claude/settings.json") }

func (m machine) allowCurl(t *testing.T) {
	t.Helper()
	if err := os.WriteFile(m.settings(), []byte(curlAllowed), 0o666); err != nil {
		t.Fatal(err)
	}
}

func (m machine) expectGapClosed(t *testing.T) {
	t.Helper()
	saved, err := os.ReadFile(m.settings())
	if err != nil || !strings.Contains(string(saved), `"Read(./資料/🔒.md)"`) {
		t.Fatalf("the file lost its other rule (%v):\n%s", err, saved)
	}
	if out, err := m.command(t, filepath.Join(binDir, "sandline"), "check").CombinedOutput(); err != nil {
		t.Fatalf("the saved file still has findings: %v\n%s", err, out)
	}
}

// screen is a program on the terminal of a private tmux server.
type screen struct {
	t      *testing.T
	m      machine
	socket string
}

func startInTmux(t *testing.T, m machine, argv ...string) screen {
	s := screen{t, m, filepath.Join(binDir, "tmux")}
	s.tmux(append([]string{"new-session", "-d", "-x", "200", "-y", "40"}, argv...)...)
	t.Cleanup(func() { _ = exec.Command("tmux", "-S", s.socket, "kill-server").Run() })
	return s
}

func (s screen) tmux(args ...string) string {
	s.t.Helper()
	out, err := s.m.command(s.t, append([]string{"tmux", "-u", "-f", os.DevNull, "-S", s.socket}, args...)...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("tmux %s: %v\n%s", args[0], err, out)
	}
	return string(out)
}

func (s screen) press(keys ...string) { s.tmux(append([]string{"send-keys"}, keys...)...) }

func (s screen) awaitText(text string) {
	s.t.Helper()
	s.await(text, func(screen string) bool { return strings.Contains(screen, text) })
}

func (s screen) await(what string, seen func(screen string) bool) {
	s.t.Helper()
	deadline := time.Now().Add(2 * time.Minute)
	for now := range time.Tick(50 * time.Millisecond) {
		text := s.tmux("capture-pane", "-p")
		if seen(text) {
			return
		}
		if now.After(deadline) {
			s.t.Fatalf("gave up waiting for %s:\n%s", what, text)
		}
	}
}
