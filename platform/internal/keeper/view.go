//go:build linux

package keeper

import (
	"cmp"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/realfile"
)

// A view is a file of ours that is mounted over one of git's, so that git inside the sandbox reads
// something else than git outside.

// snapshot is a file's content at one moment.
type snapshot struct {
	data []byte
	info fs.FileInfo // nil if the file is absent
}

// isCurrent reports whether a file still is as it was.
func isCurrent(name string, was fs.FileInfo) bool {
	now, err := os.Lstat(name)
	if err != nil || was == nil {
		return err != nil && was == nil
	}
	return os.SameFile(now, was) && now.Size() == was.Size() && now.ModTime().Equal(was.ModTime())
}

func readSnapshot(name string) (snapshot, error) {
	file, err := realfile.Open(name, unix.O_RDONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return snapshot{}, nil
	} else if err != nil {
		return snapshot{}, err
	}
	defer file.Close()
	return snapshotOf(file)
}

func snapshotOf(file *os.File) (s snapshot, err error) {
	s.data, s.info, err = realfile.ReadFrom(file)
	return s, err
}

// fill replaces a file's content without a moment in which it is empty. The time matters for an
// index: git distrusts the entries that are no older than it.
func fill(file *os.File, data []byte, modified time.Time) (fs.FileInfo, error) {
	_, err := file.WriteAt(data, 0)
	if err = cmp.Or(err, file.Truncate(int64(len(data)))); err == nil && !modified.IsZero() {
		stamp := unix.NsecToTimespec(modified.UnixNano())
		err = unix.UtimesNanoAt(int(file.Fd()), "", []unix.Timespec{stamp, stamp}, unix.AT_EMPTY_PATH)
	}
	info, statErr := file.Stat()
	return info, cmp.Or(err, statErr)
}

// inMemory lends use a new folder in the sandbox's own /dev. The command can change what is there, so
// no name in it is followed further than that, and a view is never trusted more than what it covers.
func inMemory(keep bool, use func(folder *os.Root) error) error {
	dev, err := os.OpenRoot("/dev")
	if err != nil {
		return err
	}
	defer dev.Close()
	name := ".sandline-" + strconv.FormatUint(rand.Uint64(), 36)
	if err := dev.Mkdir(name, 0o755); err != nil {
		return err
	}
	if !keep {
		defer func() { _ = dev.RemoveAll(name) }() // a mount keeps its file
	}
	folder, err := dev.OpenRoot(name)
	if err != nil {
		return err
	}
	defer folder.Close()
	return use(folder)
}

// showView covers name with a new file, and gives it open.
func showView(name string, data []byte, modified time.Time, writable bool) (view *os.File, mounted fs.FileInfo, err error) {
	err = inMemory(false, func(folder *os.Root) error {
		if view, err = folder.OpenFile("view", os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o644); err != nil {
			return err
		}
		if _, err = fill(view, data, modified); err == nil {
			mounted, err = mountView(name, view, writable)
		}
		return err
	})
	if err != nil {
		view.Close()
		return nil, nil, err
	}
	return view, mounted, nil
}

// renameOutside renames within one folder, though a view covers either name.
func renameOutside(from, to string) error {
	return realfile.Outside(func() error {
		return realfile.InFolder(from, func(dir int, base string) error { return unix.Renameat(dir, base, dir, path.Base(to)) })
	})
}

// mountView covers name with an open file or symlink, and gives what is then seen there.
func mountView(name string, view *os.File, writable bool) (fs.FileInfo, error) {
	err := cover(name, func(t target) (int, error) {
		if writable {
			return copyTree(int(view.Fd()), "")
		}
		return readOnlyCopy(int(view.Fd()), "")
	})
	info, statErr := view.Stat()
	return info, cmp.Or(err, statErr)
}

// isShown reports whether a view is still mounted. It goes when the host replaces the file under it.
func isShown(name string, view fs.FileInfo) bool {
	now, err := os.Lstat(name)
	return err == nil && view != nil && os.SameFile(now, view)
}

func unmountView(name string, view fs.FileInfo) {
	if isShown(name, view) {
		_ = unix.Unmount(name, unix.MNT_DETACH|unix.UMOUNT_NOFOLLOW) // it may have just gone
	}
}
