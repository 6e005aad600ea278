//go:build linux || darwin

package platformtest

import (
	"os"
	"os/signal"
	"syscall"
)

// RestoreSignals gives the processes that a test starts the default response to
// hang-ups and interrupts, which nohup or a background job would have them ignore.
func RestoreSignals() {
	for _, inherited := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(inherited) {
			signal.Notify(make(chan os.Signal, 1), inherited) // a handler, unlike ignoring, ends at exec
		}
	}
}
