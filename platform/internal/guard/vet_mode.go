//go:build linux

package guard

import (
	"errors"
	"path"
	"strconv"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/layout"
	"sandline/platform/internal/seccomp"
	"sandline/platform/plan"
)

// A program that cannot read its settings, or search the folders on the way, takes them for absent.
// So the guard refuses to take those rights from their owner, by a mode or by an access list.
// Landlock has no say in either, so none of these calls may ever be left to the kernel.

const (
	ownerCanEnter = unix.S_IRUSR | unix.S_IXUSR
	accessList    = "system.posix_acl_access"
	maxAttribute  = 64 << 10
)

func modeTraps() []seccomp.Trap {
	return append([]seccomp.Trap{
		{Number: unix.SYS_FCHMOD, Lacks: ownerCanEnter, Argument: 1},
		{Number: unix.SYS_FCHMODAT, Lacks: ownerCanEnter, Argument: 2},
		{Number: unix.SYS_FCHMODAT2, Lacks: ownerCanEnter, Argument: 2},
		{Number: unix.SYS_SETXATTR},
		{Number: unix.SYS_LSETXATTR},
		{Number: unix.SYS_FSETXATTR},
		{Number: unix.SYS_SETXATTRAT},
	}, legacyModeTraps()...)
}

func (c *call) changeMode(number int32, a [6]uint64) error {
	switch number {
	case sysChmod:
		return c.chmod(a[1])(c.openTarget(cwd, a[0], 0))
	case unix.SYS_FCHMOD:
		return c.chmod(a[1])(c.openDescriptor(a[0]))
	case unix.SYS_FCHMODAT:
		return c.chmod(a[2])(c.openTarget(a[0], a[1], 0))
	case unix.SYS_FCHMODAT2:
		return c.chmod(a[2])(c.openTarget(a[0], a[1], uint32(a[3])))
	case unix.SYS_SETXATTR:
		return c.setAttribute(a)(c.openTarget(cwd, a[0], 0))
	case unix.SYS_LSETXATTR:
		return c.setAttribute(a)(c.openTarget(cwd, a[0], unix.AT_SYMLINK_NOFOLLOW))
	case unix.SYS_FSETXATTR:
		return c.setAttribute(a)(c.openDescriptor(a[0]))
	case unix.SYS_SETXATTRAT:
		return unix.ENOSYS // as before Linux 6.13
	}
	return errOrdinary
}

func (c *call) openDescriptor(fd uint64) (int, error) {
	own, err := c.descriptor(int(int32(fd)))
	if err != nil || int32(fd) < 0 {
		return -1, unix.EBADF
	}
	return own, nil
}

// openTarget opens the file that a path means to the caller.
func (c *call) openTarget(at, address uint64, flags uint32) (int, error) {
	name, err := c.text(address)
	switch {
	case flags&^(unix.AT_SYMLINK_NOFOLLOW|unix.AT_EMPTY_PATH) != 0:
		return -1, unix.EINVAL
	case err != nil:
		return -1, unix.EFAULT
	case name == "" && flags&unix.AT_EMPTY_PATH != 0:
		return c.descriptor(int(int32(at)))
	}
	base, how := int(int32(at)), unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_MAGICLINKS}
	if flags&unix.AT_SYMLINK_NOFOLLOW != 0 {
		how.Flags |= unix.O_NOFOLLOW
	}
	if fd, rest, found := cutProcSelf(name); found {
		if base, name = fd, rest; rest == "" {
			return c.descriptor(fd)
		}
	}
	if path.IsAbs(name) {
		base = unix.AT_FDCWD
	} else if base, err = c.descriptor(base); err != nil {
		return -1, unix.EBADF
	}
	return c.own(unix.Openat2(base, name, &how))
}

// onTarget is the rest of a call, once its file has been looked for.
type onTarget func(fd int, err error) error

func (c *call) chmod(mode uint64) onTarget {
	return c.unlessProtected(true, func(file string) error { return unix.Fchmodat(c.ownFDs, file, uint32(mode)&0o7777, 0) })
}

func (c *call) setAttribute(a [6]uint64) onTarget {
	name, err := c.text(a[1])
	value := make([]byte, min(a[3], maxAttribute))
	if a[3] > maxAttribute {
		return func(int, error) error { return unix.E2BIG }
	} else if err != nil || len(value) > 0 && len(c.read(a[2], value)) < len(value) {
		return func(int, error) error { return unix.EFAULT }
	}
	const ownerRights = 6 // after the version, and the first entry's tag
	closes := name == accessList && len(value) > ownerRights && value[ownerRights]&(ownerCanEnter>>6) != ownerCanEnter>>6
	return c.unlessProtected(closes, func(file string) error {
		return unix.Setxattr("/proc/self/fd/"+file, name, value, int(int32(a[4])))
	})
}

func (c *call) unlessProtected(closes bool, change func(file string) error) onTarget {
	return func(fd int, err error) error {
		if err == nil && closes {
			err = c.mayClose(fd)
		}
		if err == nil {
			err = change(strconv.Itoa(fd))
		}
		if _, isErrno := errors.AsType[unix.Errno](err); err != nil && !isErrno {
			return unix.EPERM
		}
		return err
	}
}

func (c *call) mayClose(fd int) error {
	real, ok := c.readLink(c.ownFDs, strconv.Itoa(fd))
	if !ok {
		return unix.ENAMETOOLONG
	}
	p := c.judged(place{real: real})
	if lock := c.Vet.locks[real]; lock != nil && lock.config != nil {
		return nil // it is empty, and the host sets its mode
	}
	if stat := (unix.Stat_t{}); p.status == layout.Open && unix.Fstat(fd, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFDIR && c.leadsToNested(real) {
		p.status, p.tag = layout.Pinned, c.Vet.nested.Tag
	}
	if p.status != layout.Pinned && p.status != layout.Denied || inOwnMemory(fd) {
		return nil
	}
	c.OnBlocked(plan.BlockedWrite{Path: real, Tag: p.tag})
	return unix.EROFS
}
