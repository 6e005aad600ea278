//go:build linux || darwin

package checkpoint

import (
	"errors"
	"io/fs"
	"math"
	"os"

	"golang.org/x/sys/unix"
)

// A folderHandle is an open folder. Its methods take one name in it, and follow no link.
type folderHandle int

const openFlags = unix.O_NOFOLLOW | unix.O_CLOEXEC

// retry repeats a call that a signal ended, as happens on network disks.
func retry(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func (h folderHandle) openat(name string, flags int, mode uint32) (fd int, err error) {
	err = retry(func() (err error) {
		fd, err = unix.Openat(int(h), name, flags|openFlags, mode)
		return err
	})
	return fd, err
}

// openRoot follows no link on the way, since a sandbox may be able to write above the project.
func openRoot(dir string) (folderHandle, error) {
	fd, err := openWithoutLinks(dir)
	return folderHandle(fd), err
}

func (h folderHandle) folder(name string) (folderHandle, error) {
	fd, err := h.openat(name, unix.O_RDONLY|unix.O_DIRECTORY, 0)
	return folderHandle(fd), err
}

func (h folderHandle) close() { _ = unix.Close(int(h)) }

func (h folderHandle) names() (names []string, err error) {
	var buffer [16 << 10]byte
	for {
		var n int
		err := retry(func() (err error) {
			n, err = unix.ReadDirent(int(h), buffer[:])
			return err
		})
		if err != nil || n <= 0 {
			return names, err
		}
		_, _, names = unix.ParseDirent(buffer[:n], -1, names)
	}
}

func stampOf(st *unix.Stat_t) stamp {
	k := other
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		k = regular
	case unix.S_IFLNK:
		k = symlink
	case unix.S_IFDIR:
		k = directory
	}
	return stamp{k, uint32(int(st.Mode) & 0o7777), st.Uid, st.Gid, st.Ino, st.Size, st.Mtim.Nano(), st.Ctim.Nano()}
}

// stat gives the folder's own stamp for ".", unless the folder cannot be searched.
func (h folderHandle) stat(name string) (stamp, error) {
	var st unix.Stat_t
	err := retry(func() error { return unix.Fstatat(int(h), name, &st, unix.AT_SYMLINK_NOFOLLOW) })
	if err != nil {
		if name != "." || unix.Fstat(int(h), &st) != nil {
			return stamp{}, err
		}
	}
	return stampOf(&st), err
}

// open opens a regular file for reading. It does not wait on a pipe that was put in its place.
func (h folderHandle) open(name string) (*os.File, stamp, error) {
	fd, err := h.openat(name, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY, 0)
	if err != nil {
		return nil, stamp{}, err
	}
	var st unix.Stat_t
	if err := unix.Fstat(fd, &st); err != nil || stampOf(&st).kind != regular {
		_ = unix.Close(fd)
		return nil, stamp{}, fs.ErrInvalid
	}
	return os.NewFile(uintptr(fd), name), stampOf(&st), nil
}

func (h folderHandle) readLink(name string) (string, error) {
	var buffer [unix.PathMax]byte
	n, err := unix.Readlinkat(int(h), name, buffer[:])
	return string(buffer[:max(n, 0)]), err
}

func (h folderHandle) create(name string) (*os.File, error) {
	fd, err := h.openat(name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

func setMode(file *os.File, mode uint32) error { return unix.Fchmod(int(file.Fd()), mode) }

func (h folderHandle) makeLink(name, target string) error {
	return unix.Symlinkat(target, int(h), name)
}

func (h folderHandle) makeFolder(name string, mode uint32) error {
	return unix.Mkdirat(int(h), name, mode)
}

func (h folderHandle) setOwner(name string, like stamp) error {
	return unix.Fchownat(int(h), name, int(like.owner), int(like.group), unix.AT_SYMLINK_NOFOLLOW)
}

func (h folderHandle) setTime(name string, nanos int64) error {
	at := unix.NsecToTimespec(nanos)
	return unix.UtimesNanoAt(int(h), name, []unix.Timespec{at, at}, unix.AT_SYMLINK_NOFOLLOW)
}

func (h folderHandle) rename(from, to string) error { return unix.Renameat(int(h), from, int(h), to) }

func (h folderHandle) remove(name string, k kind) error {
	if k == directory {
		return unix.Unlinkat(int(h), name, unix.AT_REMOVEDIR)
	}
	return unix.Unlinkat(int(h), name, 0)
}

// rename is os.Rename without its look at the new name.
func rename(from, to string) error { return retry(func() error { return unix.Rename(from, to) }) }

func diskSpace(dir string) (free, total int64) {
	var st unix.Statfs_t
	if unix.Statfs(dir, &st) != nil || st.Blocks == 0 {
		return math.MaxInt64, 0
	}
	return int64(st.Bavail * uint64(st.Bsize)), int64(st.Blocks * uint64(st.Bsize))
}

func isDiskFull(err error) bool { return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) }
