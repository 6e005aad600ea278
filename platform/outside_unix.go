//go:build unix

package platform

import (
	"os/exec"
	"syscall"
)

// RunGroup runs a command apart from the user's terminal, and passes signals on to all that it starts.
// It fails only if the command did not start.
func RunGroup(cmd *exec.Cmd, signals <-chan syscall.Signal) (Exit, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Start(); err != nil {
		return Exit{}, err
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait() // the status says it all
	}()
	for {
		select {
		case signal := <-signals:
			_ = syscall.Kill(-cmd.Process.Pid, signal) // it may have just ended
		case <-ended:
			status := cmd.ProcessState.Sys().(syscall.WaitStatus)
			if status.Signaled() {
				return Exit{Code: 128 + int(status.Signal()), Signal: status.Signal()}, nil
			}
			return Exit{Code: status.ExitStatus()}, nil
		}
	}
}
