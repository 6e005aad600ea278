//go:build unix

package console

import (
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
	xterm "golang.org/x/term"
)

// StopSignal stops a command whatever it does about signals.
const StopSignal = syscall.SIGSTOP

// suspend hands a Raw console back to the user's shell, until that brings this job to the foreground.
// The command hears of it by the SIGCONT that RelaySignals passes on.
func (c *Console) suspend() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	// These calls fail only if the terminal is gone.
	_ = xterm.Restore(int(c.input.Fd()), c.cooked)
	if session, _ := unix.Getsid(0); session == syscall.Getpgrp() {
		_ = syscall.Kill(os.Getpid(), syscall.SIGCONT) // no shell is there to do it
	} else {
		_ = syscall.Kill(0, syscall.SIGSTOP)
	}
	<-continued
	_, _ = xterm.MakeRaw(int(c.input.Fd()))
}
