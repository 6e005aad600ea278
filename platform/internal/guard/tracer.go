//go:build linux

package guard

import (
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/seccomp"
)

// Tracer has the kernel repeat a call that a signal ended before the guard received it.
// Without it the call fails with EINTR, unless the signal's handler has SA_RESTART.
//
// A traced thread stops at each signal, and only then. The tracer changes nothing but
// the result of the interrupted call, which is trapped afresh and judged like any other.
type Tracer struct {
	// Enter gives the calling goroutine a thread such as Serve needs.
	Enter func() error
	// Interruptions hears of each repeated call.
	Interruptions *Interruptions

	start sync.Once
	work  chan func(*guard) // nil if there is no thread
	// endedWaits holds the threads whose call the guard has ended for a signal, as the kernel would.
	endedWaits sync.Map
	released   atomic.Bool // a thread has been let go, and is to be traced again at its next call
}

// onThread runs work on the tracer's thread: the kernel accepts requests from no other.
func (t *Tracer) onThread(work func(*guard)) bool {
	t.start.Do(func() {
		ready := make(chan chan func(*guard))
		go t.serve(ready)
		t.work = <-ready
	})
	if t.work != nil {
		t.work <- work
	}
	return t.work != nil
}

func (t *Tracer) serve(ready chan chan func(*guard)) {
	if t.Enter() != nil {
		close(ready)
		return
	}
	queue, reader := make(chan func(*guard)), &guard{tasks: map[uint32]task{}}
	ready <- queue
	for work := range queue {
		work(reader)
	}
}

// trace starts tracing a thread. The system may forbid that, and the thread is then as it was.
func (t *Tracer) trace(tid uint32) {
	done := make(chan struct{})
	if t.onThread(func(*guard) { ptrace(unix.PTRACE_SEIZE, int(tid), unix.PTRACE_O_TRACEEXEC); close(done) }) {
		<-done
	}
}

// Stopped resumes a thread whose stop wait4 has reported. It does not block, because
// tracing a thread can wait for another's end to be collected.
func (t *Tracer) Stopped(tid int, why unix.WaitStatus) {
	go t.onThread(func(reader *guard) {
		_, wasWaiting := t.endedWaits.LoadAndDelete(tid)
		if event := why >> 16; event != 0 {
			if why.StopSignal() == unix.SIGTRAP {
				resumeWait(tid) // SIGCONT woke it, though it was not stopped
			}
			// A new program, or job control. Both work best untraced, and a later call starts the tracing again.
			ptrace(unix.PTRACE_DETACH, tid, 0)
			return
		}
		if n, ok := interruptedCall(tid); ok && !wasWaiting && !reader.waitsOutside(n) && repeatCall(tid) == nil {
			t.Interruptions.repeated()
		}
		next := uintptr(unix.PTRACE_CONT)
		if waitFailed(tid) && reader.ignores(tid, why.StopSignal()) {
			// Only a traced thread is woken for such a signal. The wait starts again with its whole
			// timeout, so the thread is let go: a stream of signals would keep it waiting for ever.
			resumeWait(tid)
			next = unix.PTRACE_DETACH
			defer t.released.Store(true)
		}
		ptrace(next, tid, uintptr(why.StopSignal()))
	})
}

func (g *guard) ignores(tid int, signal unix.Signal) bool {
	return (&call{guard: g, notification: notification{tid: uint32(tid)}}).status().ignores(signal)
}

// ptrace ignores failure, since the thread may be killed at any moment.
func ptrace(request uintptr, tid int, data uintptr) {
	_, _, _ = unix.Syscall6(unix.SYS_PTRACE, request, uintptr(tid), 0, data, 0, 0)
}

// waitsOutside reports whether a signal would interrupt the call with no sandbox too.
// Programs rely on that for their timeouts.
func (g *guard) waitsOutside(n notification) bool {
	if !slices.ContainsFunc(Traps(), func(trap seccomp.Trap) bool { return trap.Selects(uint32(n.number), n.args) }) {
		return true
	}
	number, args := modernise(n.number, n.args)
	if number != unix.SYS_OPENAT && number != unix.SYS_OPENAT2 {
		return false
	}
	c := call{guard: g, notification: n}
	defer c.close()
	return c.namesFIFO(int(int32(args[0])), args[1])
}

func (c *call) namesFIFO(at int, address uint64) bool {
	path, err := c.text(address)
	if err != nil {
		return false
	}
	if fd, rest, found := cutProcSelf(path); found {
		at, path = fd, rest
	}
	dir, _ := c.descriptor(at) // an absolute path needs none
	var stat unix.Stat_t
	return unix.Fstatat(dir, path, &stat, unix.AT_EMPTY_PATH) == nil && stat.Mode&unix.S_IFMT == unix.S_IFIFO
}

// traceIfExposed traces a caller that expects signals again and again. A program can set a
// handler at any time, so it looks at each thread's first calls, and later now and then.
func (g *guard) traceIfExposed(n notification) {
	const remembered, every = 1024, 32
	if !canRepeat {
		return
	}
	if len(g.calls) > remembered || g.Tracer.released.Swap(false) {
		clear(g.calls)
	}
	g.calls[n.tid]++
	if count := g.calls[n.tid]; count&(count-1) != 0 && count%every != 0 {
		return
	}
	status := (&call{guard: g, notification: n}).status()
	// Sanitizers, debuggers and virtual machines handle SIGSEGV. They trace themselves, or
	// use signals too often to stop for each.
	if (status.handles(unix.SIGCHLD) || status.handles(unix.SIGALRM)) && !status.handles(unix.SIGSEGV) && !status.traced() {
		g.Tracer.trace(n.tid)
	}
}
