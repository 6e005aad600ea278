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
type task struct {
	dir, status int
	pidfd       int // -1 for a process's further threads before Linux 6.9
}

func openTask(tid int) (task, error) {
	dir, err := unix.Open("/proc/"+strconv.Itoa(tid), unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return task{}, err
	}
	status, err := unix.Openat(dir, "status", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		unix.Close(dir)
		return task{}, err
	}
	const ofThread = unix.O_EXCL // PIDFD_THREAD
	pidfd, err := unix.PidfdOpen(tid, ofThread)
	if err != nil {
		pidfd, _ = unix.PidfdOpen(tid, 0) // -1 on failure
	}
	return task{dir, status, pidfd}, nil
}

func (t task) close() {
	for _, fd := range []int{t.dir, t.status, t.pidfd} {
		unix.Close(fd)
	}
}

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
			kept.close()
			delete(c.tasks, tid)
		}
	}
	fresh, err := openTask(int(c.tid))
	if err != nil {
		return -1, err
	}
	c.tasks[c.tid] = fresh
	return use(fresh)
}

// status is the text of the caller's /proc status file, valid until the buffer's next use.
type status []byte

func (c *call) status() status {
	size, _ := c.withTask(func(t task) (int, error) { return unix.Pread(t.status, c.buffer[:], 0) })
	return c.buffer[:max(size, 0)]
}

func (t task) readStatus(buffer []byte) status {
	size, _ := unix.Pread(t.status, buffer, 0) // empty once the thread has ended
	return buffer[:max(size, 0)]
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

// text copies a string from the caller. Asked for the same one again, it gives the same copy.
func (c *call) text(address uint64) (string, error) {
	if address == c.lastAddress && c.lastText != "" {
		return c.lastText, nil
	}
	for _, size := range []int{256, len(c.buffer)} {
		if text, _, whole := bytes.Cut(c.read(address, c.buffer[:size]), []byte{0}); whole {
			c.lastAddress, c.lastText = address, string(text)
			return c.lastText, nil
		}
	}
	return "", errKernel
}

// descriptor opens what one of the caller's descriptors, or AT_FDCWD, refers to.
func (c *call) descriptor(fd int) (int, error) {
	name := "cwd"
	if fd != unix.AT_FDCWD {
		name = "fd/" + strconv.Itoa(fd)
	}
	own, err := c.own(c.withTask(func(t task) (int, error) { return unix.Openat(t.dir, name, unix.O_PATH|unix.O_CLOEXEC, 0) }))
	if errors.Is(err, unix.EACCES) {
		return c.borrow(fd) // a non-dumpable program's fd folder is closed to us
	}
	return own, err
}

// folder is like descriptor, for one at which a lookup starts. It borrows if it can, which is several times faster.
func (c *call) folder(fd int) (int, error) {
	if kept, ok := c.tasks[c.tid]; ok && fd >= 0 && kept.pidfd >= 0 {
		if own, err := c.own(unix.PidfdGetfd(kept.pidfd, fd, 0)); err == nil {
			return own, nil
		}
	}
	return c.descriptor(fd)
}

// borrow duplicates one of the caller's descriptors.
func (c *call) borrow(fd int) (int, error) {
	return c.own(c.withTask(func(t task) (int, error) {
		if t.pidfd < 0 { // threads share their descriptors, as a rule
			pid, _ := t.readStatus(c.buffer[:]).number("Tgid", 10) // 0 is refused
			var err error
			if t.pidfd, err = c.own(unix.PidfdOpen(int(pid), 0)); err != nil {
				return -1, err
			}
		}
		return unix.PidfdGetfd(t.pidfd, fd, 0)
	}))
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
