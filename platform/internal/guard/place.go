//go:build linux

package guard

import (
	"errors"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/layout"
)

// place is an entry in a folder that the guard holds open. The guard acts only
// on dir and name, and never follows name, so it acts on what it judged.
type place struct {
	dir      int
	name     string // one element, with any slashes that followed it
	real     string
	status   layout.Status
	tag      string
	granted  bool // the kernel can decide alone
	nameless bool // a file with no links, so that dir and name are a descriptor's entry in /proc
}

// lookup is a path as a system call gives it.
type lookup struct {
	at      int // the caller's descriptor, or AT_FDCWD
	path    string
	follow  bool   // a final symlink
	resolve uint64 // openat2's flags
}

// placeAt locates the path at an address in the caller.
func (c *call) placeAt(at, address uint64, follow bool) (place, error) {
	path, err := c.text(address)
	if err != nil {
		return place{}, err
	}
	return c.locate(lookup{at: int(int32(at)), path: path, follow: follow})
}

// locate finds and judges the entry that a lookup means. It leaves every
// lasting failure to the kernel, which knows the right error.
func (c *call) locate(l lookup) (place, error) {
	const maxLinks = 40
	for range maxLinks {
		if fd, rest, found := cutProcSelf(l.path); found && l.resolve == 0 {
			if rest == "" && l.follow {
				return c.locateFile(fd)
			}
			l.at, l.path = fd, rest
		}
		dir, _ := path.Split(strings.TrimRight(l.path, "/"))
		name := l.path[len(dir):]
		parent, err := c.openFolder(l, dir)
		if errors.Is(err, unix.EAGAIN) {
			return place{}, err // the kernel's own try could get further, and meet Landlock
		}
		if err != nil || strings.TrimRight(name, "/") == "" {
			break
		}
		target, isLink := "", false
		if l.follow {
			target, isLink = c.readLink(parent, name)
		}
		switch {
		case !isLink:
			return c.judge(parent, name)
		case l.resolve&unix.RESOLVE_NO_SYMLINKS != 0, strings.HasSuffix(target, deletedMark):
			return place{}, errKernel
		case path.IsAbs(target):
			l.path = target
		default:
			l.path = dir + target
		}
	}
	return place{}, errKernel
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
	return c.locate(lookup{at: unix.AT_FDCWD, path: name, resolve: unix.RESOLVE_NO_MAGICLINKS})
}

// openFolder opens dir, which is part of the lookup's path.
func (c *call) openFolder(l lookup, dir string) (int, error) {
	base := unix.AT_FDCWD
	if !path.IsAbs(dir) || l.resolve&unix.RESOLVE_IN_ROOT != 0 {
		var err error
		if base, err = c.descriptor(l.at); err != nil || dir == "" {
			return base, err
		}
	}
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_DIRECTORY | unix.O_CLOEXEC, Resolve: l.resolve | unix.RESOLVE_NO_MAGICLINKS}
	return c.own(unix.Openat2(base, dir, &how))
}

func (c *call) readLink(dir int, name string) (string, bool) {
	size, err := unix.Readlinkat(dir, name, c.buffer[:])
	if err != nil || size == len(c.buffer) {
		return "", false
	}
	return string(c.buffer[:size]), true
}

// judge asks the kernel for the folder's real name, and the rules about the entry.
func (c *call) judge(dir int, name string) (place, error) {
	folder, ok := c.readLink(c.ownFDs, strconv.Itoa(dir))
	if !ok || !path.IsAbs(folder) {
		return place{}, errKernel
	}
	return c.judged(place{dir: dir, name: name, real: path.Join(folder, name)}), nil
}

func (c *call) judged(p place) place {
	if p.granted = layout.WithinAny(p.real, c.Granted); !p.granted {
		p.status, p.tag = c.rules.Verdict(p.real)
	}
	return p
}

// kind gives the entry's file type, or 0 if it is absent.
func (p place) kind() uint32 {
	var stat unix.Stat_t
	flags := unix.AT_SYMLINK_NOFOLLOW
	if p.nameless {
		flags = 0
	}
	if unix.Fstatat(p.dir, strings.TrimRight(p.name, "/"), &stat, flags) != nil {
		return 0
	}
	return stat.Mode & unix.S_IFMT
}

// holdsEntries reports whether the entry is a folder with something in it.
func (p place) holdsEntries() bool {
	fd, err := unix.Openat(p.dir, strings.TrimRight(p.name, "/"), unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	folder := os.NewFile(uintptr(fd), p.real)
	defer folder.Close()
	names, _ := folder.Readdirnames(1)
	return len(names) > 0
}

// need is what a call requires of its entry.
type need byte

const (
	needNothing need = iota
	needAbsent
	needPresent
)

// permit returns nil if the guard is to change the entry itself. A call that
// would have failed anyway, as in `mkdir -p` or `rm -f`, is not reported.
func (c *call) permit(p place, needs need) error {
	switch {
	case p.granted:
		return errKernel
	case p.status == layout.Open:
		return nil
	case needs == needAbsent && p.kind() != 0:
		return unix.EEXIST
	case needs == needPresent && p.kind() == 0:
		return unix.ENOENT
	}
	c.OnBlocked(p.real, p.tag)
	if p.status == layout.Outside {
		return errKernel
	}
	return unix.EROFS // as from the mount that covers such a name once it exists
}
