// Package editor_test drives real editors against the real server.
package editor_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	// The tests run a binary that they build. This import tells go test's cache when that has changed.
	_ "sandline/server"
)

// binDir holds the sandline under test.
var binDir string

func TestMain(m *testing.M) {
	if err := buildAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndRun(m *testing.M) (err error) {
	if binDir, err = os.MkdirTemp("", "sandline-bin"); err != nil {
		return err
	}
	defer os.RemoveAll(binDir)
	if out, err := exec.Command("go", "build", "-o", binDir, "sandline/cmd/sandline").CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build sandline: %w\n%s", err, out)
	}
	m.Run()
	return nil
}

// lack skips a test that needs something this machine does not have, except in CI.
func lack(t *testing.T, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("this test needs %s", what)
	}
	t.Skipf("this test needs %s", what)
}

func need(t *testing.T, programs ...string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("these tests need a Unix shell")
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			lack(t, program)
		}
	}
}

// machine is a scratch home folder with one project in it.
type machine struct {
	home, project string
	env           []string
}

func newMachine(t *testing.T) machine {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	home := filepath.Join(root, "home")
	m := machine{home, filepath.Join(home, "project"), []string{
		"HOME=" + home, "SANDLINE_MANAGED_DIR=" + filepath.Join(root, "managed"), "CLAUDE_CODE_TMPDIR=" + root,
		"PATH=" + binDir + string(os.PathListSeparator) + os.Getenv("PATH"), "SHELL=/bin/bash", "LANG=C.UTF-8", "TERM=xterm",
	}}
	for _, dir := range []string{filepath.Join(m.project, ".claude"), filepath.Join(root, "managed")} {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			t.Fatal(err)
		}
	}
	return m
}

func (m machine) command(t *testing.T, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = m.project, m.env
	return cmd
}
