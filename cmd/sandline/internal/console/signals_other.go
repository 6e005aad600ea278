//go:build !unix

package console

import (
	"os"
	"syscall"
)

const resizeSignal = syscall.Signal(-1)

func relayedSignals() []os.Signal { return []os.Signal{os.Interrupt} }

func (c *Console) pass(received syscall.Signal, send func(syscall.Signal)) { send(received) }

// DieBy does nothing where processes do not die by signals.
func DieBy(syscall.Signal) {}

func inBackground(*os.File) bool { return false }
