//go:build linux

// Package guard protects names, whether or not they exist.
//
// Landlock forbids the command every change to a root that holds a protected
// name. Seccomp sends its attempts here, and the guard makes the harmless ones
// itself, from its own copy of the arguments. Whatever the guard does not
// understand goes on to the kernel, where Landlock refuses it; so a mistake in
// reading a call can break that call, but cannot let it through.
// docs/guard.md has the full reasoning.
package guard

import (
	"errors"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/layout"
	"sandline/platform/plan"
)

// Options configure Serve.
type Options struct {
	Listener int
	// Granted are the paths given to Restrict, which need no guarding.
	Granted []string
	// Layout gives the present rules.
	Layout func() *layout.Layout
	// OnBlocked hears of a refusal before the caller does.
	OnBlocked func(plan.BlockedWrite)
	// OnRefusedSave, if set, is lent a file that could not be renamed onto a denied path.
	OnRefusedSave func(path string, fd int) (saved bool)
	// Divert is the note for diverted programs. See DivertTraps.
	Divert string
	// OnFolder hears of each folder that the guard has made, before the caller does.
	OnFolder func(path string)
	Sockets  Sockets
	Tracer   *Tracer
	Vet      *Vet
}

type guard struct {
	Options
	ownFDs     int             // /proc/self/fd
	tasks      map[uint32]task // by thread
	umask      int
	buffer     [unix.PathMax]byte
	command    uint64 // the first process to execute a program
	traces     traces
	calls      map[uint32]int // by thread
	yielded    time.Time
	apartUntil time.Time // see keepApart
	waiting    []waiter  // in the order of their next try

	landlockConfinesSockets bool
}

// notification is struct seccomp_notif.
type notification struct {
	id     uint64
	tid    uint32
	_      uint32
	number int32
	_      uint32
	_      uint64
	args   [6]uint64
}

// response is struct seccomp_notif_resp.
type response struct {
	id    uint64
	value int64
	errno int32
	flags uint32
}

// addFD is struct seccomp_notif_addfd.
type addFD struct {
	id                         uint64
	flags, from, to, fileFlags uint32
}

// Outcomes of a call other than a result.
var (
	errKernel = errors.New("left to the kernel")
	errWait   = errors.New("would block")
	// The guard answers one call at a time, but the host and other sandboxes do not wait for it.
	errChanged = errors.New("the entry changed after it was looked at")
)

// Serve answers trapped calls, one at a time, until the listener fails. The
// goroutine must be locked to a thread that has its own umask and folder
// (CLONE_FS), the command's mounts, and no capability but CAP_SYS_PTRACE.
func Serve(options Options) error {
	// A signal must not interrupt the handing over of a descriptor.
	var all unix.Sigset_t
	for index := range all.Val {
		all.Val[index] = ^all.Val[index]
	}
	if err := unix.PthreadSigmask(unix.SIG_BLOCK, &all, nil); err != nil {
		return os.NewSyscallError("sigprocmask", err)
	}
	ownFDs, err := unix.Open("/proc/self/fd", unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return os.NewSyscallError("open /proc/self/fd", err)
	}
	g := &guard{Options: options, ownFDs: ownFDs, umask: -1, tasks: map[uint32]task{}, calls: map[uint32]int{}, landlockConfinesSockets: ConfinesSockets()}
	g.wakePromptly()
	for {
		g.retryUntilCalled()
		var next notification
		switch _, err := g.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&next)); {
		case err == nil:
			g.countSkipped(next)
			g.traceIfExposed(next)
			g.rejoinWhenCalm()
			g.yieldNowAndThen()
			g.answer(waiter{notification: next})
		case !errors.Is(err, unix.ENOENT) && !errors.Is(err, unix.EINTR):
			return os.NewSyscallError("receiving a system call", err)
		case g.poll(0)&unix.POLLHUP != 0:
			return nil // no filtered process is left
		case errors.Is(err, unix.ENOENT):
			g.countEmptyWakeup()
		}
	}
}

func (g *guard) ioctl(request uintptr, argument unsafe.Pointer) (int, error) {
	result, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(g.Listener), request, uintptr(argument))
	if errno != 0 {
		return -1, errno
	}
	return int(result), nil
}

func (g *guard) poll(milliseconds int) int16 {
	listener := []unix.PollFd{{Fd: int32(g.Listener), Events: unix.POLLIN}}
	_, _ = unix.Poll(listener, milliseconds) // on failure there are no events
	return listener[0].Revents
}

// promptTries is how often a call is tried on an entry that keeps changing, before others get a turn.
const promptTries = 4

func (g *guard) answer(w waiter) {
	n := w.notification
	c := call{guard: g, notification: n, rules: g.Layout(), waited: w.waited}
	value, err := c.vet()
	for tries := 1; errors.Is(err, errChanged) && tries < promptTries; tries++ {
		value, err = c.vet()
	}
	c.close()
	if errors.Is(err, errWait) || errors.Is(err, errChanged) {
		if !c.signalled() {
			g.postpone(w)
			return
		}
		if err = errRestart; c.status().traced() {
			g.Tracer.endedWaits.Store(int(n.tid), true)
		}
	}
	reply := response{id: n.id}
	if errno, failed := errors.AsType[unix.Errno](err); failed {
		reply.errno = -int32(errno)
	} else if err != nil {
		reply.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	} else {
		reply.value = int64(value)
	}
	_, _ = g.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&reply)) // fails only if the caller has died
}

// call is one trapped system call.
type call struct {
	*guard
	notification
	rules  *layout.Layout
	waited time.Duration // in earlier tries
	opened []int         // closed before the caller resumes

	lastAddress uint64 // see text
	lastText    string
}

func (c *call) own(fd int, err error) (int, error) {
	if err == nil {
		c.opened = append(c.opened, fd)
	}
	return fd, err
}

// closeLast closes the descriptor that was opened last.
func (c *call) closeLast() {
	last := len(c.opened) - 1
	unix.Close(c.opened[last])
	c.opened = c.opened[:last]
}

func (c *call) close() {
	for _, fd := range c.opened {
		unix.Close(fd)
	}
}

// handOver gives the caller a copy of fd. The kernel could answer the call in
// the same step, but then the guard's copy might outlive the caller's, and
// running a script just written would fail with "text file busy".
func (c *call) handOver(fd int, flags uint64) (int, error) {
	request := addFD{id: c.id, from: uint32(fd), fileFlags: uint32(flags & unix.O_CLOEXEC)}
	return c.ioctl(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&request))
}
