//go:build linux

package keeper

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"time"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/realfile"
)

// A view is a file of ours that is mounted over one of git's, so that git inside the sandbox reads
// something else than git outside.

// viewsFolder lies in the sandbox's own /dev, which is in memory. The command may change what is in
// it, so a view is never trusted more than the file that it covers.
const viewsFolder = "/dev/.sandline"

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

// newViewFolder makes a folder for the files of one view.
func newViewFolder() (string, error) {
	if err := os.MkdirAll(viewsFolder, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(viewsFolder, "")
}

// writeView makes a file in a folder of newViewFolder, in one step for its readers.
func writeView(name string, data []byte, modified time.Time) (*os.File, error) {
	draft := path.Join(path.Dir(name), "draft")
	_ = os.Remove(draft) // there usually is none
	file, err := realfile.Open(draft, unix.O_RDWR|unix.O_CREAT|unix.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	if _, err = fill(file, data, modified); err == nil {
		err = os.Rename(draft, name)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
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
