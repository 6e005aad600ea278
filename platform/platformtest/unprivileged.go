//go:build linux || darwin

// Package platformtest helps the tests of packages that open sandboxes.
package platformtest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// RerunUnprivileged runs the tests that match pattern again as an ordinary
// user, with a scratch home and no access to the source folder. It does nothing
// unless the caller is root, since they are then running as one already.
func RerunUnprivileged(t *testing.T, pattern string) {
	t.Helper()
	if os.Geteuid() != 0 {
		return
	}
	const nobody = 65534
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	home, err := os.MkdirTemp("", "unprivileged") // the parent of t.TempDir is closed to others
	check(err)
	t.Cleanup(func() { check(os.RemoveAll(home)) })
	check(os.Chown(home, nobody, nobody))
	path, err := os.Executable()
	check(err)
	self, err := os.ReadFile(path)
	check(err)
	binary := filepath.Join(home, "tests")
	syscall.ForkLock.RLock() // a child forked meanwhile would keep the copy busy
	err = os.WriteFile(binary, self, 0o755)
	syscall.ForkLock.RUnlock()
	check(err)

	tests := exec.CommandContext(t.Context(), binary, "-test.run", pattern, "-test.v", "-test.timeout", "8m")
	tests.Dir = home
	tests.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "CI=" + os.Getenv("CI")}
	tests.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	output, err := tests.CombinedOutput()
	if err != nil || !bytes.Contains(output, []byte("--- PASS")) {
		t.Fatalf("as an ordinary user: %v\n%s", err, output)
	}
}
