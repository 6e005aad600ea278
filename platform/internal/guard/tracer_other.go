//go:build linux && !amd64

package guard

import "errors"

// On arm64 the kernel has chosen the call's result before a tracer can see it.
const canRepeat = false

func interruptedCall(int) (notification, bool) { return notification{}, false }
func repeatCall(int) error                     { return errors.ErrUnsupported }
func waitFailed(int) bool                      { return false }
func resumeWait(int)                           {}
