//go:build linux

package guard

import (
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// wakePromptly shortens the time from a trapped call to its receipt, in which a signal
// interrupts it. An older kernel refuses or ignores these requests, and is just slower.
func wakePromptly(listener int) {
	// Take turns with the caller on one processor (Linux 6.6).
	_ = unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	// The shortest time slice puts this thread ahead of the command's other processes (Linux 6.12).
	if attributes, err := unix.SchedGetAttr(0, 0); err == nil && attributes.Policy == unix.SCHED_NORMAL {
		attributes.Runtime = uint64(100 * time.Microsecond)
		_ = unix.SchedSetAttr(0, attributes, 0)
	}
}

// yieldNowAndThen keeps Go's monitor thread asleep during a run of calls. It takes a
// goroutine that has not yielded for 10 ms to be stuck, and then checks on it every
// 20 µs, which costs a sixth of the guard's time.
func (g *guard) yieldNowAndThen() {
	since := time.Since(g.yielded)
	if since < 5*time.Millisecond {
		return
	}
	if since < 10*time.Millisecond { // a lone call after a pause need not wait for it
		runtime.Gosched()
	}
	g.yielded = time.Now()
}
