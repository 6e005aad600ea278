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
func repeatCall(tid int) error {
	const restartAlways = 513
	var r unix.PtraceRegs
	if err := unix.PtraceGetRegs(tid, &r); err != nil {
		return err
	}
	r.Rax = 1<<64 - restartAlways
	return unix.PtraceSetRegs(tid, &r)
}
