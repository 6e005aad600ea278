//go:build linux

package guard

import (
	"errors"
	"strings"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/layout"
	"sandline/platform/internal/realfile"
)

// excuseInstall opens the denied places that an install of packages must change, and safely can.
func (c *call) excuseInstall(p *place) {
	if p.nameless || p.name == "" {
		return
	}
	number, _ := modernise(c.number, c.args)
	switch {
	case strings.Contains(p.real, "husky/_/") && inOwnMemory(p.dir): // the keeper's copy
		p.status = layout.Open
	case c.rules.Disposable(p.real) && (number == unix.SYS_UNLINKAT || p.kind() == 0):
		p.status = layout.Open
	}
}

// unlinkMasked removes an open entry even though the keeper has a mount on it, as on a package's hidden
// file. Git's index stays, since a new one would lack the hidden files.
func (c *call) unlinkMasked(a [6]uint64) error {
	_, err := c.dispatch()
	if !errors.Is(err, unix.EBUSY) || int32(a[2]) != 0 {
		return err
	}
	if p, lookErr := c.placeAt(a[0], a[1], false); lookErr == nil && !p.granted && p.status == layout.Open && !isInGitFolder(p.real) {
		err = realfile.Outside(func() error { return unix.Unlinkat(p.dir, p.name, 0) })
	}
	return err
}

// inOwnMemory reports whether a file is on the disk of the sandbox's own /dev, which the host never sees.
func inOwnMemory(fd int) bool {
	var file, dev unix.Stat_t
	return unix.Fstat(fd, &file) == nil && unix.Stat("/dev", &dev) == nil && file.Dev == dev.Dev
}
