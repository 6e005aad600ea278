//go:build unix

package platform

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// canStandIn gives a new file the owner, mode and extended attributes of the one at path, and
// reports whether a rename onto path would then lose nothing. It would part a file from its hard links.
func canStandIn(file *os.File, path string, like fs.FileInfo) bool {
	stat, ok := like.Sys().(*syscall.Stat_t)
	return ok && stat.Nlink == 1 && file.Chown(int(stat.Uid), int(stat.Gid)) == nil &&
		copyAttributes(file, path) == nil && file.Chmod(like.Mode().Perm()) == nil
}

func copyAttributes(file *os.File, path string) error {
	buffer := make([]byte, 64<<10) // Linux's limit on a value, and on the list of names
	n, err := unix.Listxattr(path, buffer)
	if errors.Is(err, unix.ENOTSUP) {
		return nil
	} else if err != nil {
		return err
	}
	for name := range strings.FieldsFuncSeq(string(buffer[:n]), func(c rune) bool { return c == 0 }) {
		if n, err = unix.Getxattr(path, name, buffer); err != nil {
			return err
		}
		if err := unix.Fsetxattr(int(file.Fd()), name, buffer[:n], 0); err != nil {
			return err
		}
	}
	return nil
}
