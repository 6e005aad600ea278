//go:build unix

package hostrun

import (
	"os/exec"
	"syscall"
)

// detach gives the program a session of its own, which ends with its context.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
