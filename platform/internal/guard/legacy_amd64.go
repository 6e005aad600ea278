//go:build linux

package guard

import (
	"golang.org/x/sys/unix"

	"sandline/platform/internal/seccomp"
)

func legacyTraps() []seccomp.Trap {
	return []seccomp.Trap{
		{Number: unix.SYS_OPEN, Flags: writeFlags, Argument: 1},
		{Number: unix.SYS_CREAT},
		{Number: unix.SYS_MKDIR},
		{Number: unix.SYS_MKNOD},
		{Number: unix.SYS_SYMLINK},
		{Number: unix.SYS_LINK},
		{Number: unix.SYS_UNLINK},
		{Number: unix.SYS_RMDIR},
		{Number: unix.SYS_RENAME},
	}
}

// modernise restates an old call as the one that replaced it.
func modernise(number int32, a [6]uint64) (int32, [6]uint64) {
	switch number {
	case unix.SYS_OPEN:
		return unix.SYS_OPENAT, [6]uint64{cwd, a[0], a[1], a[2]}
	case unix.SYS_CREAT:
		return unix.SYS_OPENAT, [6]uint64{cwd, a[0], unix.O_CREAT | unix.O_WRONLY | unix.O_TRUNC, a[1]}
	case unix.SYS_MKDIR:
		return unix.SYS_MKDIRAT, [6]uint64{cwd, a[0], a[1]}
	case unix.SYS_MKNOD:
		return unix.SYS_MKNODAT, [6]uint64{cwd, a[0], a[1], a[2]}
	case unix.SYS_SYMLINK:
		return unix.SYS_SYMLINKAT, [6]uint64{a[0], cwd, a[1]}
	case unix.SYS_LINK:
		return unix.SYS_LINKAT, [6]uint64{cwd, a[0], cwd, a[1]}
	case unix.SYS_UNLINK:
		return unix.SYS_UNLINKAT, [6]uint64{cwd, a[0]}
	case unix.SYS_RMDIR:
		return unix.SYS_UNLINKAT, [6]uint64{cwd, a[0], unix.AT_REMOVEDIR}
	case unix.SYS_RENAME:
		return unix.SYS_RENAMEAT, [6]uint64{cwd, a[0], cwd, a[1]}
	}
	return number, a
}
