//go:build linux

package guard

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/layout"
)

// permitted locates an entry, and returns nil if the guard is to change it.
func (c *call) permitted(at, address uint64, needs need) (place, error) {
	p, err := c.placeAt(at, address, false)
	if err != nil {
		return place{}, err
	}
	return p, c.permit(p, needs)
}

func (c *call) mkdir(at, address uint64, mode uint32) error {
	p, err := c.placeAt(at, address, false)
	if err != nil {
		return err
	}
	if p.status == layout.Pinned {
		p.status = layout.Open // an empty folder leads nowhere
	}
	if err := cmp.Or(c.permit(p, needAbsent), c.adoptUmask()); err != nil {
		return err
	}
	return unix.Mkdirat(p.dir, p.name, mode)
}

func (c *call) mknod(at, address uint64, mode uint32, device int) error {
	p, err := c.permitted(at, address, needAbsent)
	if err := cmp.Or(err, c.adoptUmask()); err != nil {
		return err
	}
	return unix.Mknodat(p.dir, p.name, mode, device)
}

func (c *call) symlink(targetAddress, at, address uint64) error {
	target, err := c.text(targetAddress)
	if err != nil {
		return err
	}
	p, err := c.permitted(at, address, needAbsent)
	if err != nil {
		return err
	}
	return unix.Symlinkat(target, p.dir, p.name)
}

func (c *call) unlink(at, address uint64, flags int) error {
	p, err := c.permitted(at, address, needPresent)
	if err != nil {
		return err
	}
	return unix.Unlinkat(p.dir, p.name, flags)
}

func (c *call) link(fromAt, fromAddress, toAt, toAddress uint64, flags int) error {
	path, err := c.text(fromAddress)
	if err != nil || flags&^(unix.AT_SYMLINK_FOLLOW|unix.AT_EMPTY_PATH) != 0 {
		return errKernel
	}
	var from place
	if path == "" && flags&unix.AT_EMPTY_PATH != 0 {
		from, err = c.locateFile(int(int32(fromAt)))
	} else {
		from, err = c.locate(lookup{at: int(int32(fromAt)), path: path, follow: flags&unix.AT_SYMLINK_FOLLOW != 0})
	}
	if err != nil || from.kind() == 0 {
		return errKernel
	}
	to, err := c.permitted(toAt, toAddress, needAbsent)
	if err != nil {
		return err
	}
	// A second name for a protected file would be a way to write it. Programs
	// take EXDEV as their cue to copy instead.
	if from.granted || from.status != layout.Open {
		return unix.EXDEV
	}
	if flags = 0; from.nameless {
		flags = unix.AT_SYMLINK_FOLLOW
	}
	return unix.Linkat(from.dir, from.name, to.dir, to.name, flags)
}

func (c *call) rename(fromAt, fromAddress, toAt, toAddress uint64, flags uint) error {
	from, fromErr := c.placeAt(fromAt, fromAddress, false)
	to, toErr := c.placeAt(toAt, toAddress, false)
	if fromErr != nil || toErr != nil {
		return errKernel
	}
	c.markSmuggling(from, &to)
	needs := needNothing
	if flags&unix.RENAME_EXCHANGE != 0 {
		c.markSmuggling(to, &from)
	} else if flags&unix.RENAME_NOREPLACE != 0 {
		needs = needAbsent
	}
	fromErr = c.permit(from, needPresent)
	if fromErr != nil && !errors.Is(fromErr, errKernel) {
		return fromErr
	}
	if to.status == layout.Denied && from.status == layout.Open {
		c.reportSave(from, to)
	}
	if err := cmp.Or(c.permit(to, needs), fromErr); err != nil {
		return err
	}
	return unix.Renameat2(from.dir, from.name, to.dir, to.name, flags)
}

// markSmuggling denies the destination of a folder whose contents could become
// protected there, having been written while they were not.
func (c *call) markSmuggling(from place, to *place) {
	if from.status != layout.Open || to.status != layout.Open {
		return
	}
	if tag, could := c.rules.Smuggles(from.real, to.real); could && from.kind() == unix.S_IFDIR {
		to.status, to.tag = layout.Denied, tag
	}
}

// bind handles Unix sockets with a path, since binding one makes a file.
func (c *call) bind(callerFD int, address uint64, size int) error {
	const pathAt = 2
	if size <= pathAt || size > unix.SizeofSockaddrUnix {
		return errKernel
	}
	raw := c.read(address, c.buffer[:size])
	if len(raw) < size || binary.NativeEndian.Uint16(raw) != unix.AF_UNIX {
		return errKernel
	}
	path, _, _ := bytes.Cut(raw[pathAt:], []byte{0})
	p, err := c.locate(lookup{at: unix.AT_FDCWD, path: string(path)})
	if err == nil {
		err = c.permit(p, needAbsent)
	}
	if errors.Is(err, unix.EEXIST) {
		return unix.EADDRINUSE
	}
	if err := cmp.Or(err, c.adoptUmask()); err != nil {
		return err
	}
	socket, err := c.borrow(callerFD)
	if err != nil || unix.Fchdir(p.dir) != nil {
		return errKernel
	}
	// There is no bindat. To Go a leading "@" would mean an abstract name.
	return unix.Bind(socket, &unix.SockaddrUnix{Name: "./" + p.name})
}
