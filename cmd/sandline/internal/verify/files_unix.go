//go:build unix

package verify

import (
	"fmt"
	"io/fs"
	"syscall"

	"golang.org/x/sys/unix"
)

// identity is the same for a file inside the sandbox and outside, and for no other file.
func identity(info fs.FileInfo, err error) string {
	if err != nil {
		return ""
	}
	stat := info.Sys().(*syscall.Stat_t)
	return fmt.Sprintf("%d:%d", stat.Dev, stat.Ino)
}

func mayRead(file string) bool  { return unix.Access(file, unix.R_OK) == nil }
func mayWrite(file string) bool { return unix.Access(file, unix.W_OK) == nil }
