package checkpoint

import (
	"io/fs"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func openWithoutLinks(dir string) (int, error) {
	const passThrough = unix.O_PATH | unix.O_DIRECTORY // it needs no right to list
	at, err := folderHandle(unix.AT_FDCWD).openat("/", passThrough, 0)
	if err != nil {
		return -1, err
	}
	for name := range strings.FieldsFuncSeq(dir, func(r rune) bool { return r == '/' }) {
		parent := folderHandle(at)
		at, err = parent.openat(name, passThrough, 0)
		if parent.close(); err != nil {
			return -1, err
		}
	}
	defer folderHandle(at).close()
	return folderHandle(at).openat(".", unix.O_RDONLY|unix.O_DIRECTORY, 0)
}

// setMode changes the mode of the very file that has the stamp's inode. Before Linux 6.6, chmod
// can only be kept from following a link by going through a descriptor.
func (h folderHandle) setMode(name string, of stamp, mode uint32) error {
	fd, err := h.openat(name, unix.O_PATH, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	var st unix.Stat_t
	if unix.Fstat(fd, &st) != nil || st.Ino != of.inode || stampOf(&st).kind != of.kind || of.kind == symlink {
		return fs.ErrExist
	}
	return unix.Chmod("/proc/self/fd/"+strconv.Itoa(fd), mode)
}
