//go:build linux

package guard

import (
	"errors"
	"os"
	"path"
	"strings"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/layout"
	"sandline/platform/plan"
)

// lockConfig makes the real lock, which keeps out git on the host, and gives the caller a draft to
// fill instead. So the command never holds the file that becomes the configuration.
func (c *call) lockConfig(lock *gitLock, p place, how unix.OpenHow) (given int, err error) {
	if folder, _ := c.rules.Verdict(path.Dir(p.real)); folder != layout.Open && folder != layout.Pinned {
		return 0, errOrdinary
	}
	if kind := (place{dir: p.dir, name: "config"}).kind(); kind != 0 && kind != unix.S_IFREG || c.rules.Hides(strings.TrimSuffix(p.real, ".lock")) {
		return 0, errOrdinary
	}
	if _, err := c.openEntry(p, unix.OpenHow{Flags: unix.O_WRONLY | unix.O_CREAT | unix.O_EXCL, Mode: 0o600}); errors.Is(err, unix.EEXIST) {
		return 0, err
	} else if err != nil {
		return 0, errOrdinary
	}
	info, err := os.Lstat(p.real)
	lock.keepsModes = err == nil && info.Mode()&0o177 == 0
	if lock.config, given, err = c.draft(how.Flags); err != nil {
		_ = unix.Unlinkat(p.dir, p.name, 0) // the caller hears of the first failure
	}
	return given, err
}

// commitConfig has the host vet the draft. If it passes, the host fills the lock and renames it.
func (c *call) commitConfig(lock *gitLock) error {
	err := c.Vet.await(lock, func() (plan.Review, error) {
		text, err := readDraft(lock.config, maxReviewed)
		change := plan.FileChange{Path: strings.TrimSuffix(lock.path, ".lock"), After: plan.Content{Mode: plan.PlainFile, Text: c.correctFileMode(lock, text)}}
		return plan.Review{Config: true, Files: []plan.FileChange{change}}, err
	})
	if err == nil {
		c.Vet.abandon(lock)
	}
	return err
}
