//go:build linux

// Package seccomp builds and installs the command's system call filter.
package seccomp

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// Options say what the filter lets through.
type Options struct {
	// UnixSockets allows every type of Unix socket. UnixStreams allows only those that reach
	// nothing until they are connected.
	UnixSockets, UnixStreams bool
	UserNamespaces           bool
	// Traps are the calls to send to the listener.
	Traps []Trap
}

// Trap selects a system call.
type Trap struct {
	Number uint32
	// Flags, if not zero, limits it to calls with one of these bits in Argument.
	Flags uint32
	// Lacks, if not zero, limits it instead to calls without all of these bits.
	Lacks    uint32
	Argument int
}

// Selects reports whether the filter traps a call.
func (t Trap) Selects(number uint32, arguments [6]uint64) bool {
	if t.Lacks != 0 {
		return t.Number == number && uint32(arguments[t.Argument])&t.Lacks != t.Lacks
	}
	return t.Number == number && (t.Flags == 0 || uint32(arguments[t.Argument])&t.Flags != 0)
}

// Offsets in struct seccomp_data. Both architectures are little-endian, so a
// load from an argument's offset gives its low half: all that the kernel uses
// of the arguments tested here.
const (
	numberOffset    = 0
	archOffset      = 4
	argumentsOffset = 16
)

type program = []bpf.Instruction

func load(offset int) program    { return program{bpf.LoadAbsolute{Off: uint32(offset), Size: 4}} }
func argument(index int) program { return load(argumentsOffset + 8*index) }
func mask(bits uint32) program   { return program{bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: bits}} }
func answer(action uint32) program {
	return program{bpf.RetConstant{Val: action}}
}
func allow() program                  { return answer(unix.SECCOMP_RET_ALLOW) }
func refuse(errno unix.Errno) program { return answer(unix.SECCOMP_RET_ERRNO | uint32(errno)) }

// when runs body, which must end in an answer, if the loaded value passes test.
func when(test bpf.JumpTest, value uint32, body ...program) program {
	all := slices.Concat(body...)
	return append(program{bpf.JumpIf{Cond: test, Val: value, SkipFalse: uint8(len(all))}}, all...)
}

func on(value uint32, body ...program) program { return when(bpf.JumpEqual, value, body...) }

func onAny(body program, values ...uint32) (all program) {
	for _, value := range values {
		all = append(all, on(value, body)...)
	}
	return all
}

// auditArch identifies this machine's native calling convention.
func auditArch() (uint32, error) {
	switch runtime.GOARCH {
	case "amd64":
		return unix.AUDIT_ARCH_X86_64, nil
	case "arm64":
		return unix.AUDIT_ARCH_AARCH64, nil
	}
	return 0, fmt.Errorf("there is no system call filter for %s, only for amd64 and arm64", runtime.GOARCH)
}

func (o Options) program(arch uint32) program {
	const x32Calls = 0x40000000
	return slices.Concat(
		// Other conventions number their calls differently, and io_uring makes calls unseen.
		load(archOffset), when(bpf.JumpNotEqual, arch, refuse(unix.ENOSYS)),
		load(numberOffset), when(bpf.JumpGreaterOrEqual, x32Calls, refuse(unix.ENOSYS)),
		o.traps(),
		onAny(refuse(unix.ENOSYS), unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER),
		// The kernel's keyring holds secrets that are no files, such as Kerberos tickets.
		onAny(refuse(unix.ENOSYS), unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY),
		o.ioctls(), o.sockets(), o.namespaces(),
		allow(),
	)
}

func (o Options) traps() (all program) {
	notify := answer(unix.SECCOMP_RET_USER_NOTIF)
	for _, trap := range o.Traps {
		switch {
		case trap.Lacks != 0:
			all = append(all, on(trap.Number, argument(trap.Argument), mask(trap.Lacks), on(trap.Lacks, allow()), notify)...)
		case trap.Flags == 0:
			all = append(all, on(trap.Number, notify)...)
		default:
			all = append(all, on(trap.Number, argument(trap.Argument), when(bpf.JumpBitsSet, trap.Flags, notify), allow())...)
		}
	}
	if len(all) > 0 {
		// The listener acts with its own rights, so it would quietly undo a
		// program's own Landlock rules. Let the program know instead.
		all = append(all, on(unix.SYS_LANDLOCK_CREATE_RULESET, refuse(unix.EOPNOTSUPP))...)
	}
	return all
}

func (o Options) ioctls() program {
	body := slices.Concat(argument(1), onAny(refuse(unix.EPERM), unix.TIOCSTI, unix.TIOCLINUX))
	if len(o.Traps) > 0 {
		// Btrfs (0x94) and bcachefs (0xbc) make and remove subvolumes by name, unseen by Landlock.
		subvolumes := onAny(refuse(unix.EPERM), 0x9401, 0x940e, 0x940f, 0x9417, 0x9418, 0x943f, 0xbc10, 0xbc11, 0xbc1d, 0xbc1e)
		body = slices.Concat(body, mask(0xffff), subvolumes)
	}
	return on(unix.SYS_IOCTL, body, allow())
}

func (o Options) sockets() program {
	// One of a datagram pair can still send to any socket by its path.
	const typeBits = 0xf
	pairs := slices.Concat(argument(1), mask(typeBits), onAny(allow(), unix.SOCK_STREAM, unix.SOCK_SEQPACKET), refuse(unix.EPERM))
	single := refuse(unix.EPERM)
	if o.UnixSockets {
		single, pairs = allow(), allow()
	} else if o.UnixStreams {
		single = pairs
	}
	return slices.Concat(
		on(unix.SYS_SOCKET, argument(0), onAny(allow(), unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK), on(unix.AF_UNIX, single), refuse(unix.EPERM)),
		on(unix.SYS_SOCKETPAIR, argument(0), on(unix.AF_UNIX, pairs), refuse(unix.EPERM)),
	)
}

func (o Options) namespaces() program {
	if o.UserNamespaces {
		return nil
	}
	noNewUser := slices.Concat(argument(0), when(bpf.JumpBitsSet, unix.CLONE_NEWUSER, refuse(unix.EPERM)), allow())
	// A filter cannot see clone3's flags. ENOSYS makes the C library use clone.
	return slices.Concat(onAny(noNewUser, unix.SYS_CLONE, unix.SYS_UNSHARE), on(unix.SYS_CLONE3, refuse(unix.ENOSYS)))
}

// Once a call is received only a fatal signal may interrupt it, or a restart would repeat what the
// listener has done.
const listenerFlags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV

// CanTrap reports whether the kernel knows the flags that Install needs for traps. It checks them
// before it reads the filter, so a call with none fails with EFAULT only if it does.
func CanTrap() bool {
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, listenerFlags, 0)
	return errno == unix.EFAULT
}

// Install filters the calling thread, and what it starts, for good. If there
// are traps it returns their listener.
func Install(options Options) (listener int, err error) {
	arch, err := auditArch()
	if err != nil {
		return -1, err
	}
	raw, err := bpf.Assemble(options.program(arch))
	if err != nil {
		return -1, err
	}
	filter := make([]unix.SockFilter, len(raw))
	for index, step := range raw {
		filter[index] = unix.SockFilter{Code: step.Op, Jt: step.Jt, Jf: step.Jf, K: step.K}
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return -1, os.NewSyscallError("prctl", err)
	}
	var flags uintptr
	if len(options.Traps) > 0 {
		flags = listenerFlags
	}
	whole := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&whole)))
	if errno != 0 {
		return -1, os.NewSyscallError("seccomp", errno)
	}
	return int(fd), nil
}
