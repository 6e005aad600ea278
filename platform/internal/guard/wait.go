//go:build linux

package guard

import (
	"bytes"
	"slices"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// waiter is a call that would block, such as an open of a FIFO with no reader. The guard must
// not block, so it tries again later, less often the longer the call has waited.
type waiter struct {
	notification
	pause, waited time.Duration
	due           time.Time
}

const (
	firstPause   = time.Millisecond
	longestPause = 64 * time.Millisecond
)

func (g *guard) postpone(w waiter) {
	w.pause = min(max(w.pause+w.pause/2, firstPause), longestPause)
	w.waited += w.pause
	w.due = time.Now().Add(w.pause)
	index, _ := slices.BinarySearchFunc(g.waiting, w.due, func(other waiter, due time.Time) int { return other.due.Compare(due) })
	g.waiting = slices.Insert(g.waiting, index, w)
}

// retryUntilCalled tries the waiting calls as they fall due, until there are none
// or a new call arrives. It tries at most one ahead of that call.
func (g *guard) retryUntilCalled() {
	for called := false; !called && len(g.waiting) > 0; {
		first := g.waiting[0]
		called = g.poll(max(int((time.Until(first.due)+time.Millisecond-1)/time.Millisecond), 0)) != 0
		if time.Now().Before(first.due) {
			continue
		}
		g.waiting = g.waiting[1:]
		if _, err := g.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&first.id)); err == nil {
			g.answer(first)
		}
	}
}

// errRestart is ERESTARTSYS. The kernel runs the signal's handler, and then repeats
// the call or fails it with EINTR, as the handler asked. Only a thread that has been
// woken for a signal may be given it; any other would see the number itself.
const errRestart = unix.Errno(512)

// signalled reports whether the caller has been woken for a signal.
func (c *call) signalled() bool {
	status := c.status()
	own, _ := status.number("SigPnd", 16)
	shared, _ := status.number("ShdPnd", 16)
	blocked, _ := status.number("SigBlk", 16)
	threads, _ := status.number("Threads", 10)
	// The kernel picks one thread for a process's signal. That thread wakes, finds
	// its call received, and goes back to sleep in state D.
	picked := threads == 1 || bytes.HasPrefix(status.field("\nState"), []byte("D"))
	return own&^blocked != 0 || shared&^blocked != 0 && picked
}
