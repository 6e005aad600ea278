package exec

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// foregroundFolder gives the working directory of the job that has the command's
// terminal, or of its shell if the job has ended. It is "" if there is neither.
func foregroundFolder(terminal *os.File) string {
	for _, request := range []uint{unix.TIOCGPGRP, unix.TIOCGSID} {
		if dir, err := os.Readlink(processFolder(terminal, request) + "/cwd"); err == nil {
			return dir
		}
	}
	return ""
}

// processFolder gives the folder in /proc of the process that an ioctl of the
// terminal names. If it names none, no such folder exists.
func processFolder(terminal *os.File, request uint) string {
	var pid uint32
	if raw, err := terminal.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { pid, _ = unix.IoctlGetUint32(int(fd), request) })
	}
	return "/proc/" + strconv.Itoa(int(pid))
}
