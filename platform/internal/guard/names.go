//go:build linux

package guard

import (
	"cmp"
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
	if err = unix.Mkdirat(p.dir, p.name, mode); err == nil {
		c.OnFolder(p.real)
	}
	return err
}

func (c *call) mknod(at, address uint64, mode uint32, device int) error {
	p, err := c.placeAt(at, address, false)
	if err != nil {
		return firstFailure(unix.Mknodat(noFolder, "name", mode, device), err)
	}
	if err := cmp.Or(c.permit(p, needAbsent), c.adoptUmask()); err != nil {
		return err
	}
	return unix.Mknodat(p.dir, p.name, mode, device)
}

func (c *call) symlink(targetAddress, at, address uint64) error {
	target, err := c.text(targetAddress)
	if err != nil || target == "" {
		return errKernel
	}
	p, err := c.permitted(at, address, needAbsent)
	if err != nil {
		return err
	}
	return unix.Symlinkat(target, p.dir, p.name)
}

func (c *call) unlink(at, address uint64, flags int) error {
	p, err := c.placeAt(at, address, false)
	if err != nil {
		return firstFailure(unix.Unlinkat(noFolder, "name", flags), err)
	}
	// Git tries to remove each folder that it cleans, and expects this answer. It is no blocked write.
	if flags == unix.AT_REMOVEDIR && !p.granted && p.status != layout.Open && p.holdsEntries() {
		return unix.ENOTEMPTY
	}
	if err := c.permit(p, needPresent); err != nil {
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
	if err == nil {
		_, err = from.stat()
	}
	if err != nil {
		return err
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
	if err := cmp.Or(fromErr, toErr); err != nil {
		return firstFailure(unix.Renameat2(noFolder, "name", noFolder, "name", flags), err)
	}
	c.denyNewMatches(from, &to)
	c.moveNested(&from, to)
	needs := needNothing
	if flags&unix.RENAME_EXCHANGE != 0 {
		c.denyNewMatches(to, &from)
		c.moveNested(&to, from)
	} else if flags&unix.RENAME_NOREPLACE != 0 {
		needs = needAbsent
	}
	fromErr = c.permit(from, needPresent)
	if fromErr != nil && !errors.Is(fromErr, errKernel) {
		return fromErr
	}
	if to.status == layout.Denied && from.status == layout.Open && c.reportSave(from, to) {
		return unix.Unlinkat(from.dir, from.name, 0)
	}
	if err := cmp.Or(c.permit(to, needs), fromErr); err != nil {
		return err
	}
	return unix.Renameat2(from.dir, from.name, to.dir, to.name, flags)
}

// denyNewMatches denies the destination of a folder whose contents could become
// protected there, having been written while they were not.
func (c *call) denyNewMatches(from place, to *place) {
	if from.status != layout.Open || to.status != layout.Open {
		return
	}
	if tag, could := c.rules.RenameProtects(from.real, to.real); could && from.kind() == unix.S_IFDIR {
		to.status, to.tag = layout.Denied, tag
	}
}
