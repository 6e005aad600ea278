//go:build linux

package guard

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/layout"
)

const (
	tmpfileFlag = unix.O_TMPFILE &^ unix.O_DIRECTORY
	createFlags = unix.O_CREAT | tmpfileFlag

	resolveCached = 0x20 // RESOLVE_CACHED: fail with EAGAIN rather than wait
)

// strictHow restates openat's arguments for openat2, which refuses what openat ignores.
func strictHow(flags, mode uint64) unix.OpenHow {
	const known = 0o37777703
	how := unix.OpenHow{Flags: flags & known}
	if flags&createFlags != 0 {
		how.Mode = mode & 0o7777
	}
	return how
}

func (c *call) openat2(at, address, howAddress, size uint64) (int, error) {
	if size < unix.SizeofOpenHow || size > uint64(len(c.buffer)) {
		return 0, errKernel
	}
	raw := c.read(howAddress, c.buffer[:size])
	if len(raw) < int(size) || len(bytes.Trim(raw[unix.SizeofOpenHow:], "\x00")) > 0 {
		return 0, errKernel
	}
	number := binary.NativeEndian.Uint64
	return c.open(at, address, unix.OpenHow{Flags: number(raw), Mode: number(raw[8:]), Resolve: number(raw[16:])})
}

func (c *call) open(at, address uint64, how unix.OpenHow) (int, error) {
	if how.Flags&writeFlags == 0 || how.Flags&unix.O_PATH != 0 {
		return 0, errKernel
	}
	path, err := c.text(address)
	if err != nil || path == os.DevNull { // the commonest by far, and never ours
		return 0, errKernel
	}
	needs := needPresent
	if how.Flags&unix.O_CREAT != 0 {
		if needs = needNothing; how.Flags&unix.O_EXCL != 0 {
			needs = needAbsent
		}
	}
	l := lookup{at: int(int32(at)), path: path, follow: how.Flags&unix.O_NOFOLLOW == 0 && needs != needAbsent, resolve: how.Resolve}
	if how.Flags&tmpfileFlag != 0 {
		return c.openTmpfile(l, how)
	}
	p, err := c.locate(l)
	if err != nil {
		return 0, openFailure(how, err)
	}
	if strings.HasSuffix(p.name, "/") || p.status != layout.Open && p.kind() == unix.S_IFDIR {
		return 0, errKernel // it fails anyway
	}
	if how.Flags&writeFlags == unix.O_CREAT { // it only reads a file that exists, as flock(1) does
		if kind := p.kind(); kind == unix.S_IFIFO || kind != 0 && p.status != layout.Open {
			return 0, errKernel
		}
	}
	if err := c.permit(p, needs); err != nil {
		return 0, c.steerSave(p, needs, err)
	}
	fd, err := c.openFor(p, how)
	if errors.Is(err, unix.ELOOP) && l.follow {
		return 0, errChanged // it has just become a symlink
	}
	return fd, err
}

func openFailure(how unix.OpenHow, lookupErr error) error {
	_, trial := unix.Openat2(noFolder, "name", &how)
	return firstFailure(trial, lookupErr)
}

// openTmpfile makes a nameless file wherever an ordinary name would be allowed.
func (c *call) openTmpfile(l lookup, how unix.OpenHow) (int, error) {
	p, err := c.locateTmpfile(l)
	if err != nil {
		return 0, openFailure(how, err)
	}
	if err := c.permit(p, needNothing); err != nil {
		return 0, err
	}
	p.name = "."
	return c.openFor(p, how)
}

func (c *call) locateTmpfile(l lookup) (place, error) {
	if l.path == "" {
		return place{}, errKernel
	}
	if !l.follow && !strings.HasSuffix(l.path, "/") {
		folder, err := c.locate(l)
		if err != nil {
			return place{}, err
		}
		if kind, err := folder.stat(); kind != unix.S_IFDIR {
			return place{}, cmp.Or[error](err, unix.ENOTDIR)
		}
	}
	l.path, l.follow = l.path+"/#tmpfile", false
	return c.locate(l)
}

// openFor opens a permitted place, and gives the file to the caller. That fails if
// the caller has too many files open, and the call must then have had no effect. So
// an existing file is emptied only afterwards, and a new one is removed again.
func (c *call) openFor(p place, how unix.OpenHow) (int, error) {
	first, kind := how, uint32(0)
	if how.Flags&(unix.O_EXCL|tmpfileFlag) == 0 || how.Flags&createFlags == 0 {
		kind = p.kind()
	}
	creates := kind == 0 && how.Flags&unix.O_CREAT != 0
	empties := kind == unix.S_IFREG && how.Flags&unix.O_TRUNC != 0 && how.Flags&unix.O_ACCMODE != unix.O_RDONLY
	if creates {
		first.Flags |= unix.O_EXCL
	} else if empties {
		first.Flags &^= unix.O_TRUNC
	}
	if how.Flags&createFlags != 0 {
		if err := c.adoptUmask(); err != nil {
			return 0, err
		}
	}
	fd, err := c.openEntry(p, first)
	if errors.Is(err, unix.EEXIST) && how.Flags&unix.O_EXCL == 0 {
		return 0, errChanged // it has just been made
	}
	if how.Flags&unix.O_NONBLOCK == 0 {
		leased := errors.Is(err, unix.EWOULDBLOCK) && how.Resolve&resolveCached == 0
		unread := errors.Is(err, unix.ENXIO) && kind == unix.S_IFIFO
		if leased || unread {
			return 0, errWait
		}
		if err == nil && !creates {
			_, err = unix.FcntlInt(uintptr(fd), unix.F_SETFL, int(how.Flags&^unix.O_ASYNC))
		}
	}
	if err != nil {
		return 0, err
	}
	given, err := c.handOver(fd, how.Flags)
	switch {
	case err != nil && creates:
		_ = unix.Unlinkat(p.dir, p.name, 0) // the caller hears of the first failure
	case err == nil && empties:
		err = unix.Ftruncate(fd, 0)
	}
	return given, err
}

// openEntry neither blocks, nor follows a symlink that has just appeared.
func (c *call) openEntry(p place, how unix.OpenHow) (int, error) {
	how.Flags |= unix.O_CLOEXEC | unix.O_NOCTTY
	if how.Flags&(unix.O_CREAT|unix.O_EXCL) != unix.O_CREAT|unix.O_EXCL { // a new file has nothing to wait for
		how.Flags |= unix.O_NONBLOCK
	}
	if !p.nameless {
		how.Resolve |= unix.RESOLVE_NO_SYMLINKS
	}
	return c.own(unix.Openat2(p.dir, p.name, &how))
}

func (c *call) truncate(address uint64, length int64) error {
	p, err := c.placeAt(cwd, address, true)
	if length < 0 || p.granted {
		return errKernel
	}
	if err != nil {
		return err
	}
	switch kind, err := p.stat(); {
	case err != nil:
		return err
	case kind == unix.S_IFDIR:
		return unix.EISDIR
	case kind == unix.S_IFLNK:
		return errChanged
	case kind != unix.S_IFREG:
		return unix.EINVAL
	}
	if err := c.permit(p, needPresent); err != nil {
		return err
	}
	fd, err := c.openEntry(p, unix.OpenHow{Flags: unix.O_WRONLY})
	switch {
	case errors.Is(err, unix.ELOOP), errors.Is(err, unix.ENXIO):
		return errChanged
	case errors.Is(err, unix.EWOULDBLOCK):
		return errWait // for a lease to be given up
	case err != nil:
		return err
	}
	return unix.Ftruncate(fd, length)
}
