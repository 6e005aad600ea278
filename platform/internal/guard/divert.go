//go:build linux

package guard

import (
	"errors"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/layout"
	"sandline/platform/internal/link"
	"sandline/platform/internal/seccomp"
)

// DivertTraps lists the further calls that Serve must be sent if Options.Divert is set.
func DivertTraps() []seccomp.Trap {
	return []seccomp.Trap{{Number: unix.SYS_EXECVE}, {Number: unix.SYS_EXECVEAT}}
}

// divert makes a child of the command run link.DivertedProgram in place of the program that it
// names. A listener cannot change a call's arguments, so the new name is written over the old one,
// which travels in a descriptor.
//
// The caller could change the name again before the kernel reads it. So this holds only because all
// that runs here is trusted: the command, and what the diverted program chooses to execute.
func (c *call) divert(address uint64) error {
	if c.mayExecute() {
		return errKernel
	}
	name, err := c.text(address)
	if err != nil {
		return unix.EFAULT
	}
	program, err := c.program(name)
	if err != nil {
		return err
	}
	if len(name) < len(link.DivertedProgram) {
		return unix.EACCES
	}
	note, err := link.MemoryFile([]byte(link.DivertedMark + c.Divert + "\x00" + program))
	if err != nil {
		return unix.ENOMEM
	}
	defer note.Close()
	request := addFD{id: c.id, flags: unix.SECCOMP_ADDFD_FLAG_SETFD, from: uint32(note.Fd()), to: link.DivertedFD}
	if _, err := c.ioctl(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&request)); err != nil {
		return err
	}
	if err := c.write(address, []byte(link.DivertedProgram+"\x00")); err != nil {
		return err
	}
	return errKernel
}

// mayExecute reports whether the caller is the command itself, which may be a script that hands
// over to the real program, or else the diverted program.
func (c *call) mayExecute() bool {
	process, err := c.status().number("Tgid", 10)
	if c.command == 0 {
		c.command = process
	}
	if err == nil && process == c.command {
		return true
	}
	var caller, diverted unix.Stat_t
	return errors.Join(unix.Stat(c.executable(), &caller), unix.Stat(link.DivertedProgram, &diverted)) == nil &&
		caller.Dev == diverted.Dev && caller.Ino == diverted.Ino
}

func (c *call) executable() string { return "/proc/" + strconv.Itoa(int(c.tid)) + "/exe" }

// program gives a name for the program that holds after the caller has been replaced. It fails as
// execve would, since callers search PATH by trying.
func (c *call) program(name string) (string, error) {
	if name == "/proc/self/exe" {
		size, err := unix.Readlink(c.executable(), c.buffer[:])
		return string(c.buffer[:max(size, 0)]), err
	}
	dir, err := c.descriptor(unix.AT_FDCWD)
	if err != nil {
		return "", unix.EACCES
	}
	return name, unix.Faccessat(dir, name, unix.X_OK, 0)
}

// write changes the caller's memory.
func (c *call) write(address uint64, data []byte) error {
	local := []unix.Iovec{{Base: unsafe.SliceData(data)}}
	local[0].SetLen(len(data))
	size, err := unix.ProcessVMWritev(int(c.tid), local, []unix.RemoteIovec{{Base: uintptr(address), Len: len(data)}}, 0)
	if err != nil || size != len(data) {
		return unix.EACCES
	}
	return nil
}

// steerSave gives the error for a refused open. Claude Code saves its settings in place unless they
// seem absent. Then it renames a draft onto them, which reportSave can show to the host.
func (c *call) steerSave(p place, needs need, refusal error) error {
	if c.Divert != "" && p.status == layout.Denied && needs == needPresent && strings.HasSuffix(p.name, ".json") {
		return unix.ENOENT
	}
	return refusal
}

// reportSave hands over a file that the caller tried to rename onto a denied name, which is how
// careful programs save. It reports whether the host has made that save itself.
func (c *call) reportSave(from, to place) (saved bool) {
	if c.OnRefusedSave == nil || from.kind() != unix.S_IFREG {
		return false
	}
	fd, err := c.own(unix.Openat(from.dir, from.name, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0))
	return err == nil && c.OnRefusedSave(to.real, fd)
}
