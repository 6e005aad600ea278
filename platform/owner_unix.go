//go:build unix

package platform

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner is best effort: only root may give a file away.
func copyOwner(file *os.File, like fs.FileInfo) {
	if stat, ok := like.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}
