//go:build unix

package console

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const resizeSignal = syscall.SIGWINCH

func relayedSignals() []os.Signal {
	return []os.Signal{
		syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2,
		syscall.SIGTSTP, syscall.SIGCONT, syscall.SIGWINCH,
	}
}

// pass hands a signal to the command by way of send.
func (c *Console) pass(received syscall.Signal, send func(syscall.Signal)) {
	switch {
	case received != syscall.SIGTSTP:
		send(received)
	case !c.Raw():
		// The command is in a session of its own, where SIGTSTP stops nothing. The
		// null signal is taken only once the one before it has been delivered.
		send(syscall.SIGSTOP)
		send(0)
		_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
	}
}

// DieBy ends this process by the signal that ended the command, so that the
// parent sees the same. It returns if that signal would dump core instead.
func DieBy(cause syscall.Signal) {
	switch cause {
	case syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL:
		if !signal.Ignored(cause) {
			signal.Reset(cause)
			_ = syscall.Kill(os.Getpid(), cause)
			time.Sleep(time.Second) // it may arrive on another thread
		}
	}
}

func inBackground(terminal *os.File) bool {
	foreground, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && foreground != syscall.Getpgrp()
}
