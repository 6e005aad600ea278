package console

import (
	"os"
	"os/signal"
	"syscall"
)

// RelaySignals catches the signals meant for the command, for the rest of this
// process's life. It calls resized when a Raw console changes its size.
func (c *Console) RelaySignals(send func(syscall.Signal), resized func()) {
	c.resized = resized
	caught := make(chan os.Signal, 16)
	for _, candidate := range relayedSignals() {
		if !signal.Ignored(candidate) { // as under nohup
			signal.Notify(caught, candidate)
		}
	}
	go func() {
		for received := range caught {
			if received != resizeSignal {
				c.pass(received.(syscall.Signal), send)
			} else if c.Raw() {
				resized()
			}
		}
	}()
}

// surviveBrokenPipes makes a note to a closed pipe fail, where it would end this
// process and the run with it. Ignoring the signal would pass on to the command.
func surviveBrokenPipes() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }
