//go:build linux

package guard

import (
	"golang.org/x/sys/unix"

	"sandline/platform/internal/seccomp"
)

// writeFlags mark an open that may change something. O_TMPFILE needs one too.
const writeFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC

// Traps lists the calls that Serve must be sent.
func Traps() []seccomp.Trap {
	return append([]seccomp.Trap{
		{Number: unix.SYS_OPENAT, Flags: writeFlags, Argument: 2},
		{Number: unix.SYS_OPENAT2},
		{Number: unix.SYS_TRUNCATE},
		{Number: unix.SYS_MKDIRAT},
		{Number: unix.SYS_MKNODAT},
		{Number: unix.SYS_SYMLINKAT},
		{Number: unix.SYS_LINKAT},
		{Number: unix.SYS_UNLINKAT},
		{Number: unix.SYS_RENAMEAT},
		{Number: unix.SYS_RENAMEAT2},
		{Number: unix.SYS_BIND},
		{Number: unix.SYS_LISTEN},
		{Number: unix.SYS_CONNECT},
	}, append(legacyTraps(), modeTraps()...)...)
}

func (c *call) dispatch() (int, error) {
	switch number, a := modernise(c.number, c.args); number {
	case unix.SYS_OPENAT:
		return c.open(a[0], a[1], strictHow(a[2], a[3]))
	case unix.SYS_OPENAT2:
		return c.openat2(a[0], a[1], a[2], a[3])
	case unix.SYS_TRUNCATE:
		return 0, c.truncate(a[0], int64(a[1]))
	case unix.SYS_MKDIRAT:
		return 0, c.mkdir(a[0], a[1], uint32(a[2]))
	case unix.SYS_MKNODAT:
		return 0, c.mknod(a[0], a[1], uint32(a[2]), int(uint32(a[3])))
	case unix.SYS_SYMLINKAT:
		return 0, c.symlink(a[0], a[1], a[2])
	case unix.SYS_LINKAT:
		return 0, c.link(a[0], a[1], a[2], a[3], int(int32(a[4])))
	case unix.SYS_UNLINKAT:
		return 0, c.unlink(a[0], a[1], int(int32(a[2])))
	case unix.SYS_RENAMEAT:
		return 0, c.rename(a[0], a[1], a[2], a[3], 0)
	case unix.SYS_RENAMEAT2:
		return 0, c.rename(a[0], a[1], a[2], a[3], uint(uint32(a[4])))
	case unix.SYS_EXECVE:
		return 0, c.divert(a[0])
	case unix.SYS_EXECVEAT:
		return 0, unix.ENOSYS // the C library falls back to execve
	case unix.SYS_BIND:
		return 0, c.bind(int(int32(a[0])), a[1], int(int32(a[2])))
	case unix.SYS_LISTEN:
		return 0, c.listen(int(int32(a[0])))
	case unix.SYS_CONNECT:
		return 0, c.connect(int(int32(a[0])), a[1], int(int32(a[2])))
	}
	return 0, errKernel
}

// cwd is AT_FDCWD as a system call's argument.
const cwd = unix.AT_FDCWD & (1<<64 - 1)
