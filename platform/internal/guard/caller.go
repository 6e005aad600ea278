//go:build linux

package guard

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// task holds a caller's /proc entries open, as calls come in runs.
type task struct{ dir, status int }

// maxTasks is enough for the thread pools that write files, such as Node's and Go's.
const maxTasks = 32

// withTask runs use on the caller's /proc entries. Kept ones may belong to a
// dead thread whose number was reused; then use fails and gets fresh ones.
func (c *call) withTask(use func(task) (int, error)) (int, error) {
	if kept, ok := c.tasks[c.tid]; ok {
		if result, err := use(kept); err == nil {
			return result, nil
		}
	}
	full := len(c.tasks) >= maxTasks
	for tid, kept := range c.tasks {
		if full || tid == c.tid {
			unix.Close(kept.dir)
			unix.Close(kept.status)
			delete(c.tasks, tid)
		}
	}
	dir, err := unix.Open("/proc/"+strconv.Itoa(int(c.tid)), unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return -1, err
	}
	status, err := unix.Openat(dir, "status", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		unix.Close(dir)
		return -1, err
	}
	c.tasks[c.tid] = task{dir, status}
	return use(c.tasks[c.tid])
}

// status is the text of the caller's /proc status file, valid until the buffer's next use.
type status []byte

func (c *call) status() status {
	size, _ := c.withTask(func(t task) (int, error) { return unix.Pread(t.status, c.buffer[:], 0) })
	return c.buffer[:max(size, 0)]
}

func (s status) field(name string) []byte {
	_, rest, _ := bytes.Cut(s, []byte(name+":\t"))
	text, _, _ := bytes.Cut(rest, []byte("\n"))
	return text
}

func (s status) number(name string, base int) (uint64, error) {
	return strconv.ParseUint(string(s.field("\n"+name)), base, 64)
}

func (s status) handles(signal unix.Signal) bool {
	caught, _ := s.number("SigCgt", 16)
	return caught&(1<<(signal-1)) != 0
}

func (s status) ignores(signal unix.Signal) bool {
	ignored, _ := s.number("SigIgn", 16)
	byDefault := signal == unix.SIGCHLD || signal == unix.SIGWINCH || signal == unix.SIGURG || signal == unix.SIGCONT
	return ignored&(1<<(signal-1)) != 0 || byDefault && !s.handles(signal)
}

func (s status) traced() bool {
	tracer, _ := s.number("TracerPid", 10)
	return tracer != 0
}

// adoptUmask makes what the guard creates get the mode that the caller's would.
func (c *call) adoptUmask() error {
	umask, err := c.status().number("Umask", 8)
	if err != nil {
		return errKernel
	}
	if int(umask) != c.umask {
		c.umask = int(umask)
		unix.Umask(c.umask)
	}
	return nil
}

// read fills as much of into as is mapped at address in the caller.
func (c *call) read(address uint64, into []byte) []byte {
	local := []unix.Iovec{{Base: unsafe.SliceData(into)}}
	local[0].SetLen(len(into))
	size, _ := unix.ProcessVMReadv(int(c.tid), local, []unix.RemoteIovec{{Base: uintptr(address), Len: len(into)}}, 0)
	return into[:max(size, 0)]
}

// text copies a string from the caller.
func (c *call) text(address uint64) (string, error) {
	for _, size := range []int{256, len(c.buffer)} {
		if text, _, whole := bytes.Cut(c.read(address, c.buffer[:size]), []byte{0}); whole {
			return string(text), nil
		}
	}
	return "", errKernel
}

// descriptor opens what one of the caller's descriptors, or AT_FDCWD, refers to.
func (c *call) descriptor(fd int) (int, error) { return c.reopen(fd, 0) }

// folder is like descriptor, for one at which a lookup starts.
func (c *call) folder(fd int) (int, error) { return c.reopen(fd, unix.O_DIRECTORY) }

func (c *call) reopen(fd, flags int) (int, error) {
	name := "cwd"
	if fd != unix.AT_FDCWD {
		name = "fd/" + strconv.Itoa(fd)
	}
	own, err := c.own(c.withTask(func(t task) (int, error) { return unix.Openat(t.dir, name, flags|unix.O_PATH|unix.O_CLOEXEC, 0) }))
	if errors.Is(err, unix.EACCES) {
		return c.borrow(fd) // a non-dumpable program's fd folder is closed to us
	}
	return own, err
}

// borrow duplicates one of the caller's descriptors.
func (c *call) borrow(fd int) (int, error) {
	const ofThread = unix.O_EXCL // PIDFD_THREAD, from Linux 6.9
	process, err := c.own(unix.PidfdOpen(int(c.tid), ofThread))
	if err != nil {
		pid, _ := c.status().number("Tgid", 10) // 0 is refused
		if process, err = c.own(unix.PidfdOpen(int(pid), 0)); err != nil {
			return -1, err
		}
	}
	return c.own(unix.PidfdGetfd(process, fd, 0))
}

// cutProcSelf splits off a leading link to the caller's own descriptor or folder,
// which for the guard would mean the guard's.
func cutProcSelf(path string) (fd int, rest string, found bool) {
	if below, ok := strings.CutPrefix(path, "/dev/fd/"); ok {
		path = "/proc/self/fd/" + below
	}
	below, found := strings.CutPrefix(path, "/proc/self/")
	if !found {
		below, found = strings.CutPrefix(path, "/proc/thread-self/")
	}
	if !found {
		return 0, "", false
	}
	if rest, ok := strings.CutPrefix(below, "cwd/"); ok {
		return unix.AT_FDCWD, "./" + rest, true
	}
	below, found = strings.CutPrefix(below, "fd/")
	number, rest, more := strings.Cut(below, "/")
	if more {
		rest = "./" + rest
	}
	parsed, err := strconv.ParseUint(number, 10, 31)
	return int(parsed), rest, found && err == nil
}
