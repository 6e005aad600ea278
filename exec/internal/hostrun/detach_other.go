//go:build !unix

package hostrun

import "os/exec"

// detach has nothing to do here, where no sandbox starts.
func detach(*exec.Cmd) {}
