package checkpoint

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

func openWithoutLinks(dir string) (int, error) {
	return unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC|unix.O_NOFOLLOW_ANY, 0)
}

// setMode changes the mode of the file that has the stamp's inode.
func (h folderHandle) setMode(name string, of stamp, mode uint32) error {
	if st, err := h.stat(name); err != nil || st.inode != of.inode || st.kind != of.kind {
		return fs.ErrExist
	}
	return unix.Fchmodat(int(h), name, mode, unix.AT_SYMLINK_NOFOLLOW)
}
