//go:build linux

package guard

import (
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/layout"
	"sandline/platform/plan"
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

// judge asks the kernel for the folder's real name, and the rules about the entry.
func (c *call) judge(dir int, name string) (place, error) {
	folder, err := c.realName(dir)
	if err != nil {
		return place{}, err
	}
	if !path.IsAbs(folder) {
		return place{}, errKernel // it is not among the sandbox's mounts
	}
	return c.judged(place{dir: dir, name: name, real: path.Join(folder, name)}), nil
}

// realName enters a folder to learn its name, which is several times faster than asking /proc.
// The guard's thread has a working folder of its own.
func (c *call) realName(dir int) (string, error) {
	if err := unix.Fchdir(dir); err != nil {
		return "", err
	}
	if size, err := unix.Getcwd(c.buffer[:]); err == nil {
		return string(c.buffer[:size-1]), nil
	}
	name, _ := c.readLink(c.ownFDs, strconv.Itoa(dir)) // it has been removed, or its name is too long
	return name, nil
}

func (c *call) judged(p place) place {
	if p.granted = layout.WithinAny(p.real, c.Granted); !p.granted {
		p.status, p.tag = c.rules.Verdict(p.real)
		c.judgeNested(&p)
	}
	return p
}

// kind gives the entry's file type, or 0 if it is absent.
func (p place) kind() uint32 {
	p.name = strings.TrimRight(p.name, "/")
	kind, _ := p.stat()
	return kind
}

// stat gives the entry's file type, or the error of a call that needs it to exist.
func (p place) stat() (kind uint32, err error) {
	var stat unix.Stat_t
	flags := unix.AT_SYMLINK_NOFOLLOW
	if p.nameless {
		flags = 0
	}
	err = unix.Fstatat(p.dir, p.name, &stat, flags)
	return stat.Mode & unix.S_IFMT, err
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
		c.noteNested(p, needs)
		return nil
	case needs == needAbsent && p.kind() != 0:
		return unix.EEXIST
	case needs == needPresent && p.kind() == 0:
		return unix.ENOENT
	}
	number, _ := modernise(c.number, c.args)
	c.OnBlocked(plan.BlockedWrite{Path: p.real, Tag: p.tag, Folder: number == unix.SYS_MKDIRAT})
	if p.status == layout.Outside {
		return errKernel
	}
	return unix.EROFS // as from the mount that covers such a name once it exists
}
