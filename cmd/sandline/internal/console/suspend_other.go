//go:build !unix

package console

import "syscall"

// StopSignal is the null signal here.
const StopSignal = syscall.Signal(0)

func (c *Console) suspend() {}
