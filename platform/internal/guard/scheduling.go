//go:build linux

package guard

import (
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// wakePromptly shortens the time from a trapped call to its receipt, in which a signal
// interrupts it. An older kernel refuses or ignores these requests, and is just slower.
func (g *guard) wakePromptly() {
	g.shareProcessor(true)
	RunFirst()
}

// RunFirst puts the calling thread ahead of the command's processes, by the shortest time slice (Linux 6.12).
func RunFirst() {
	if attributes, err := unix.SchedGetAttr(0, 0); err == nil && attributes.Policy == unix.SCHED_NORMAL {
		attributes.Runtime = uint64(100 * time.Microsecond)
		_ = unix.SchedSetAttr(0, attributes, 0)
	}
}

// shareProcessor has the guard take turns with the caller on one processor (Linux 6.6).
func (g *guard) shareProcessor(share bool) {
	flags := 0
	if share {
		flags = unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP
	}
	_ = unix.IoctlSetInt(g.Listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, flags)
}

// keepApart stops sharing the caller's processor for a while. Sharing makes calls a quarter
// faster, but leaves the other processors to the caller's children, whose ends then
// interrupt about five times as many calls.
func (g *guard) keepApart() {
	if g.apartUntil.IsZero() {
		g.shareProcessor(false)
	}
	g.apartUntil = time.Now().Add(time.Second)
}

func (g *guard) rejoinWhenCalm() {
	if !g.apartUntil.IsZero() && time.Now().After(g.apartUntil) {
		g.apartUntil = time.Time{}
		g.shareProcessor(true)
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
