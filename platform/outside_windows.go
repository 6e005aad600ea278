package platform

import (
	"errors"
	"os/exec"
	"syscall"
)

// RunGroup is never reached here, where no session starts.
func RunGroup(*exec.Cmd, <-chan syscall.Signal) (Exit, error) { return Exit{}, errors.ErrUnsupported }
