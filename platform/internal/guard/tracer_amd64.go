//go:build linux

package guard

import "golang.org/x/sys/unix"

const canRepeat = true

// interruptedCall gives the call that a stopped thread was in, if a handler may turn it into EINTR.
func interruptedCall(tid int) (notification, bool) {
	var r unix.PtraceRegs
	err := unix.PtraceGetRegs(tid, &r)
	n := notification{tid: uint32(tid), number: int32(r.Orig_rax), args: [6]uint64{r.Rdi, r.Rsi, r.Rdx, r.R10, r.R8, r.R9}}
	return n, err == nil && -r.Rax == uint64(errRestart)
}

// repeatCall makes the call's result ERESTARTNOINTR: run the handler, then repeat the call.
func repeatCall(tid int) error { return setFailure(tid, 513) }

// waitFailed reports whether a stopped thread was in a call, such as epoll_wait, that any signal
// ends with EINTR. A close that fails so has closed its descriptor, and must not be repeated.
func waitFailed(tid int) bool {
	var r unix.PtraceRegs
	return unix.PtraceGetRegs(tid, &r) == nil && -r.Rax == uint64(unix.EINTR) && int64(r.Orig_rax) >= 0 && r.Orig_rax != unix.SYS_CLOSE
}

// resumeWait makes such a call's result ERESTARTNOHAND: repeat it, unless a handler runs.
func resumeWait(tid int) {
	if waitFailed(tid) {
		_ = setFailure(tid, 514) // the thread may be killed at any moment
	}
}

func setFailure(tid int, errno uint64) error {
	var r unix.PtraceRegs
	if err := unix.PtraceGetRegs(tid, &r); err != nil {
		return err
	}
	r.Rax = -errno
	return unix.PtraceSetRegs(tid, &r)
}
