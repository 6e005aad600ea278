//go:build unix

package exec

import (
	"io/fs"
	"strconv"
	"syscall"
)

func inodeOf(info fs.FileInfo) string {
	return strconv.FormatUint(info.Sys().(*syscall.Stat_t).Ino, 10)
}
