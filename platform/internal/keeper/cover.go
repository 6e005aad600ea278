//go:build linux

package keeper

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/layout"
)

// target is a file to be covered, held open so that it cannot be swapped.
type target struct {
	fd       int
	path     string
	stat     unix.Stat_t
	readOnly bool
	inMemory bool
}

const noMount = -1

var errOldKernel = errors.New("that needs Linux 5.12 or later")

// cover mounts over name what prepare returns, unless that is noMount. A name
// that has just changed again is left for the event that reports the change.
func cover(name string, prepare func(target) (int, error)) error {
	err := coverOnce(name, prepare)
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) {
		return nil
	}
	if errors.Is(err, unix.ENOSYS) {
		return errOldKernel
	}
	return err
}

func coverOnce(name string, prepare func(target) (int, error)) error {
	fd, err := unix.Open(name, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	t := target{fd: fd, path: name}
	var disk unix.Statfs_t
	if err := cmp.Or(unix.Fstat(fd, &t.stat), unix.Fstatfs(fd, &disk)); err != nil {
		return err
	}
	t.readOnly, t.inMemory = disk.Flags&unix.ST_RDONLY != 0, disk.Type == unix.TMPFS_MAGIC
	mount, err := prepare(t)
	if err != nil || mount == noMount {
		return err
	}
	defer unix.Close(mount)
	return os.NewSyscallError("move_mount", unix.MoveMount(mount, "", fd, "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH))
}

// cannotMount reports whether an error of cover means that init can mount nothing at all.
func cannotMount(err error) bool { return errors.Is(err, unix.EPERM) || errors.Is(err, errOldKernel) }

// readOnly prepares a read-only copy of the target.
func readOnly(t target) (int, error) {
	if t.readOnly {
		return noMount, nil
	}
	return readOnlyCopy(t.fd, "")
}

// mask prepares what bubblewrap hides things with: an empty folder, or a device that cannot be opened.
func mask(t target) (int, error) {
	switch t.stat.Mode & unix.S_IFMT {
	case unix.S_IFLNK:
		return noMount, nil
	case unix.S_IFCHR:
		if t.readOnly {
			return noMount, nil
		}
	case unix.S_IFDIR:
		var above unix.Stat_t
		if err := unix.Stat(path.Dir(t.path), &above); err != nil {
			return noMount, err
		}
		if t.readOnly && t.inMemory && (above.Dev != t.stat.Dev || t.path == "/") {
			return noMount, nil
		}
		return emptyFolder("")
	}
	return readOnlyCopy(unix.AT_FDCWD, layout.MaskDevice)
}

// pin prepares a plain copy of the target, since a mount point cannot be renamed.
func pin(t target) (int, error) {
	var stat unix.Statx_t
	if err := unix.Statx(t.fd, "", unix.AT_EMPTY_PATH, 0, &stat); err != nil || stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0 {
		return noMount, err
	}
	return copyTree(t.fd, "")
}

const wholeTree = unix.AT_EMPTY_PATH | unix.AT_RECURSIVE

func copyTree(at int, name string) (int, error) {
	mount, err := unix.OpenTree(at, name, wholeTree|unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC)
	return mount, os.NewSyscallError("open_tree", err)
}

func readOnlyCopy(at int, name string) (int, error) {
	mount, err := copyTree(at, name)
	if err != nil {
		return noMount, err
	}
	if err := unix.MountSetattr(mount, "", wholeTree, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NODEV}); err != nil {
		unix.Close(mount)
		return noMount, os.NewSyscallError("mount_setattr", err)
	}
	return mount, nil
}

// emptyFolder holds nothing but a socket at the relative path tripwire, unless that is empty.
func emptyFolder(tripwire string) (int, error) {
	disk, err := unix.Fsopen("tmpfs", unix.FSOPEN_CLOEXEC)
	if err != nil {
		return noMount, os.NewSyscallError("fsopen", err)
	}
	defer unix.Close(disk)
	if err := cmp.Or(unix.FsconfigSetString(disk, "mode", "755"), unix.FsconfigCreate(disk)); err != nil {
		return noMount, os.NewSyscallError("fsconfig", err)
	}
	mount, err := unix.Fsmount(disk, unix.FSMOUNT_CLOEXEC, 0)
	if err != nil {
		return noMount, os.NewSyscallError("fsmount", err)
	}
	if fs.ValidPath(tripwire) {
		for end, c := range tripwire {
			if c == '/' {
				err = cmp.Or(err, unix.Mkdirat(mount, tripwire[:end], 0o755))
			}
		}
		err = cmp.Or(err, unix.Mknodat(mount, tripwire, unix.S_IFSOCK, 0))
	}
	if err = cmp.Or(err, unix.MountSetattr(mount, "", unix.AT_EMPTY_PATH, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})); err != nil {
		unix.Close(mount)
		return noMount, os.NewSyscallError("mount_setattr", err)
	}
	return mount, nil
}
