//go:build unix

package darwin

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"sandline/platform/plan"
)

func TestMain(m *testing.M) {
	Enter()
	os.Exit(m.Run())
}

func program(t *testing.T, script string) string {
	file := filepath.Join(t.TempDir(), "tool")
	check(t, os.WriteFile(file, []byte("#!/bin/sh\n"+script), 0o700))
	return file
}

// leaky stands in for a sandbox-exec that confines nothing.
func leaky(t *testing.T) Tools {
	return Tools{SandboxExec: program(t, `grep -q 'deny default' "$2" && shift 2 && exec "$@"`)}
}

func TestSelfTestFailsClosed(t *testing.T) {
	cache := t.TempDir()
	for tools, want := range map[Tools]string{
		leaky(t): "writing outside the project was allowed",
		{SandboxExec: program(t, "echo unbound variable >&2; exit 65")}: "(exit status 65): unbound variable",
		{SandboxExec: program(t, `printf '\0' >&3`)}:                    "did not run to its end",
		{SandboxExec: filepath.Join(cache, "absent")}:                   "no such file",
	} {
		if err := SelfTestOnce(t.Context(), tools, cache, "1"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// A trial that fails for some other reason would prove nothing.
func TestEveryTrialSucceedsUnconfined(t *testing.T) {
	err := SelfTest(t.Context(), leaky(t))
	for _, trial := range trials() {
		if strings.Contains(err.Error(), trial.what+" was ") == trial.allowed {
			t.Errorf("%s: the self-test said %v", trial.what, err)
		}
	}
}

func TestPassIsRememberedForOneSystemVersion(t *testing.T) {
	outcome := ""
	for _, trial := range trials() {
		outcome += map[bool]string{true: "y", false: "n"}[trial.allowed]
	}
	cache := t.TempDir()
	check(t, SelfTestOnce(t.Context(), Tools{SandboxExec: program(t, `printf '\0' >&3; printf `+outcome)}, cache, "1"))
	check(t, SelfTestOnce(t.Context(), leaky(t), cache, "1"))
	if SelfTestOnce(t.Context(), leaky(t), cache, "2") == nil {
		t.Error("a new system was not tested")
	}
}

func start(t *testing.T, tools Tools, spec plan.Plan, script string) (*Sandbox, *bufio.Reader) {
	box, err := Open(tools, spec)
	check(t, err)
	t.Cleanup(box.Close)
	terminal, err := box.Start(Command{
		Argv: []string{"sh", "-c", script}, Env: []string{"PATH=/usr/bin:/bin"}, Terminal: &pty.Winsize{Cols: 90, Rows: 30},
	})
	check(t, err)
	t.Cleanup(func() { terminal.Close() })
	return box, bufio.NewReader(terminal)
}

func TestCommandHasATerminalAndItsOwnStatus(t *testing.T) {
	box, screen := start(t, leaky(t), plan.Plan{}, `stty size </dev/tty >&2; for n in 3 4 5; do (: >&$n) 2>&- && echo $n; done; exit 65`)
	shown, _ := io.ReadAll(screen)
	if status, err := box.Wait(); err != nil || status.ExitStatus() != 65 || string(shown) != "30 90\r\n" {
		t.Errorf("status %v, error %v, output %q", status, err, shown)
	}
}

func TestCommandGetsItsEnvironmentAndNoShellIsInvolved(t *testing.T) {
	script := filepath.Join(t.TempDir(), "bare")
	check(t, os.WriteFile(script, []byte("echo bare $1"), 0o700))
	env := []string{"PATH=/usr/bin:/bin", "GOMEMLIMIT=unreadable"}
	for _, c := range []struct {
		argv   []string
		status int
		output string
	}{
		{[]string{"printenv", "GOMEMLIMIT"}, 0, "unreadable\n"},
		{[]string{script, "word"}, 0, "bare word\n"},
		{[]string{"absent-program"}, 127, "sandline: absent-program: command not found\n"},
		{[]string{"/dev/null"}, 126, "sandline: /dev/null: "},
	} {
		box, err := Open(leaky(t), plan.Plan{})
		check(t, err)
		output, writer, err := os.Pipe()
		check(t, err)
		_, err = box.Start(Command{Argv: c.argv, Env: env, Stdout: writer, Stderr: writer})
		check(t, err)
		writer.Close()
		shown, _ := io.ReadAll(output)
		if status, _ := box.Wait(); status.ExitStatus() != c.status || !strings.HasPrefix(string(shown), c.output) {
			t.Errorf("%q: status %d, output %q", c.argv, status.ExitStatus(), shown)
		}
		box.Close()
	}
}

func TestBlockedWritesAreReadFromTheLog(t *testing.T) {
	tools := leaky(t)
	tools.Log = program(t, `id=${5#*\"}; id=${id%\"}; echo Filtering
printf '{"eventMessage": "Sandbox: sh(7) deny(1) %s\\n%s:1"}\n' "file-read-data /p/r" $id "file-write-data /p/a b" other "file-write-data /p/a b" $id
exec sleep 1000`)
	blocked := make(chan string, 3)
	box, _ := start(t, tools, plan.Plan{
		Writable: []string{"/p"}, DenyWrite: []plan.Path{{Path: "/p/a b", Tag: "rule"}},
		Hooks: plan.Hooks{OnBlockedWrite: func(write plan.BlockedWrite) { blocked <- write.Path + " by " + write.Tag }},
	}, "sleep 1000")
	if got := <-blocked; got != "/p/a b by rule" {
		t.Errorf("got %q", got)
	}
	check(t, box.Signal(syscall.SIGTERM))
	if status, _ := box.Wait(); status.Signal() != syscall.SIGTERM || len(blocked) > 0 {
		t.Errorf("status %v, %d more reports", status, len(blocked))
	}
}

func TestRealPathFollowsDanglingLinks(t *testing.T) {
	root, _ := followLinks(t.TempDir())
	check(t, os.Symlink("b/../c", root+"/a"))
	check(t, os.Symlink(root+"/absent", root+"/c"))
	check(t, os.Symlink("loop", root+"/loop"))
	real, links := followLinks(root + "/a/file")
	if real != root+"/absent/file" || !slices.Equal(links, []string{root + "/a", root + "/c"}) {
		t.Errorf("got %s by way of %q", real, links)
	}
	if real, _ := followLinks(root + "/loop"); real != root+"/loop" {
		t.Errorf("a loop leads to %s", real)
	}
}
