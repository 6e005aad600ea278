//go:build linux

package guard

import (
	"errors"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/layout"
)

// lookup is a path as a system call gives it.
type lookup struct {
	at      int // the caller's descriptor, or AT_FDCWD
	path    string
	follow  bool   // a final symlink
	resolve uint64 // openat2's flags
	viaProc bool   // path came from a link in /proc, whose text may name no file
}

// placeAt locates the path at an address in the caller.
func (c *call) placeAt(at, address uint64, follow bool) (place, error) {
	path, err := c.text(address)
	if err != nil {
		return place{}, err
	}
	return c.locate(lookup{at: int(int32(at)), path: path, follow: follow})
}

// locate finds and judges the entry that a lookup means.
//
// If a folder on the way is missing, the guard must give that error itself. By the time the
// kernel looked again the folder could exist, and Landlock would then refuse an allowed call.
func (c *call) locate(l lookup) (place, error) {
	const maxLinks = 40
	for range maxLinks + 1 {
		if fd, rest, found := cutProcSelf(l.path); found && l.resolve == 0 {
			if rest == "" && l.follow {
				return c.locateFile(fd)
			}
			l.at, l.path = fd, rest
		}
		p, err := c.step(&l)
		if !errors.Is(err, errRewritten) {
			return p, l.failure(err)
		}
	}
	return place{}, l.failure(unix.ELOOP)
}

// errRewritten means that a symlink in a lookup's path has been replaced by its target.
var errRewritten = errors.New("the path was rewritten")

// failure keeps the errors that are certainly the caller's own, and that another process could
// cure at any moment. The rest are left to the kernel.
func (l lookup) failure(err error) error {
	errno, _ := errors.AsType[unix.Errno](err)
	switch errno {
	case 0, unix.EAGAIN:
		return err
	case unix.ENOENT, unix.ENOTDIR, unix.ELOOP, unix.EXDEV:
		if !l.viaProc {
			return err
		}
	}
	return errKernel
}

// step judges the entry, or else replaces one symlink in the path.
func (c *call) step(l *lookup) (place, error) {
	dir, _ := path.Split(strings.TrimRight(l.path, "/"))
	name := l.path[len(dir):]
	if strings.TrimRight(name, "/") == "" {
		return place{}, errKernel
	}
	parent, err := c.openParent(l, dir)
	if err != nil {
		return place{}, err
	}
	if l.follow {
		if target, isLink := c.readLink(parent, name); isLink {
			return place{}, c.replaceLink(l, symlink{folder: parent, before: dir, name: name, target: target})
		}
	}
	return c.judge(parent, name)
}

// openParent opens dir, with which the lookup's path begins.
func (c *call) openParent(l *lookup, dir string) (int, error) {
	base := unix.AT_FDCWD
	if !path.IsAbs(dir) || l.resolve&unix.RESOLVE_IN_ROOT != 0 {
		var err error
		if base, err = c.folder(l.at); err != nil {
			return -1, errKernel
		}
	}
	if dir == "" {
		return base, nil
	}
	parent, err := c.openFolder(base, dir, l.resolve|unix.RESOLVE_NO_SYMLINKS)
	if !errors.Is(err, unix.ELOOP) || l.resolve&unix.RESOLVE_NO_SYMLINKS != 0 {
		return parent, err
	}
	parent, err = c.openFolder(base, dir, l.resolve|unix.RESOLVE_NO_MAGICLINKS)
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP) {
		// A symlink may have led through /proc/self, which for the guard is another process.
		return -1, c.replaceFirstLink(l, base, dir)
	}
	return parent, err
}

func (c *call) openFolder(base int, dir string, resolve uint64) (int, error) {
	return c.own(unix.Openat2(base, dir, &unix.OpenHow{Flags: unix.O_PATH | unix.O_DIRECTORY | unix.O_CLOEXEC, Resolve: resolve}))
}

// symlink is one element of a lookup's path.
type symlink struct {
	folder       int    // the open folder that holds it
	before, name string // with which the path begins
	target       string
}

func (c *call) replaceFirstLink(l *lookup, base int, dir string) error {
	before := ""
	for element := range strings.SplitAfterSeq(dir, "/") {
		if name := strings.TrimSuffix(element, "/"); name != "" {
			folder, err := c.openFolder(base, before+".", l.resolve|unix.RESOLVE_NO_SYMLINKS)
			if err != nil {
				break
			}
			if target, isLink := c.readLink(folder, name); isLink {
				return c.replaceLink(l, symlink{folder, before, name, target})
			}
			c.closeLast()
		}
		before += element
	}
	return errRewritten // the symlink has gone, so look again
}

func (c *call) replaceLink(l *lookup, link symlink) error {
	if l.resolve&unix.RESOLVE_NO_SYMLINKS != 0 {
		return unix.ELOOP
	}
	if disk := (unix.Statfs_t{}); unix.Fstatfs(link.folder, &disk) != nil || disk.Type == unix.PROC_SUPER_MAGIC {
		if l.resolve != 0 || strings.HasSuffix(link.target, deletedMark) {
			return errKernel
		}
		if l.viaProc = true; link.name == "self" || link.name == "thread-self" {
			link.target = strconv.Itoa(int(c.tid))
		}
	}
	after := l.path[len(link.before)+len(link.name):]
	if path.IsAbs(link.target) {
		link.before = ""
	}
	l.path = link.before + link.target + after
	return errRewritten
}

// deletedMark ends the name that /proc gives a file which no longer has it.
const deletedMark = " (deleted)"

// locateFile finds the entry of a file that the caller has open.
func (c *call) locateFile(callerFD int) (place, error) {
	fd, err := c.descriptor(callerFD)
	if err != nil {
		return place{}, errKernel
	}
	var stat unix.Stat_t
	name, ok := c.readLink(c.ownFDs, strconv.Itoa(fd))
	if !ok || !path.IsAbs(name) || unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		return place{}, errKernel
	}
	if stat.Nlink == 0 {
		nameless := c.judged(place{dir: c.ownFDs, name: strconv.Itoa(fd), real: name, nameless: true})
		nameless.granted = nameless.status != layout.Open || nameless.granted
		return nameless, nil
	}
	if strings.HasSuffix(name, deletedMark) {
		return place{}, errKernel
	}
	return c.locate(lookup{at: unix.AT_FDCWD, path: name, resolve: unix.RESOLVE_NO_MAGICLINKS, viaProc: true})
}

func (c *call) readLink(dir int, name string) (string, bool) {
	size, err := unix.Readlinkat(dir, name, c.buffer[:])
	if err != nil || size == len(c.buffer) {
		return "", false
	}
	return string(c.buffer[:size]), true
}

// noFolder is a descriptor at which every lookup fails with EBADF.
const noFolder = -1

// firstFailure orders two errors as the kernel does, which checks a call's flags before it looks
// up the path. trial is the result of the same call at noFolder.
func firstFailure(trial, lookupErr error) error {
	if errors.Is(trial, unix.EBADF) || errors.Is(lookupErr, errKernel) {
		return lookupErr
	}
	return trial
}
