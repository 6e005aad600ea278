package watch

import "golang.org/x/sys/unix"

// isRemote reports whether folder lies on a disk that another machine can
// change without an event here.
func isRemote(folder string) bool {
	var disk unix.Statfs_t
	return unix.Statfs(folder, &disk) == nil && disk.Flags&unix.MNT_LOCAL == 0
}
