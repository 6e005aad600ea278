//go:build linux

package guard

import (
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/layout"
	"sandline/policy/gitindex"
)

// `git stash -u` collects the untracked files in an index of their own, and then has `git clean`
// remove them. It gives up half way if one cannot be removed, and `pop` fails if one is still there.
// So protected files are left out of that index, and stay where they are.

// leaveOutOfStash comes before a rename.
func (c *call) leaveOutOfStash(a [6]uint64) {
	if name, _ := c.text(a[1]); !strings.Contains(name, "/index.stash.") || !runsGit(int(c.tid), "update-index") {
		return
	}
	p, err := c.placeAt(a[0], a[1], false)
	top, topErr := c.folder(unix.AT_FDCWD)
	if err != nil || topErr != nil || p.status != layout.Open {
		return
	}
	if p.beside(strings.TrimSuffix(p.name, ".lock")) {
		return // this is the index of the tracked files, which starts as a copy
	}
	root, _ := c.readLink(c.ownFDs, strconv.Itoa(top))
	removal := call{guard: c.guard, rules: c.rules, notification: notification{tid: c.tid, number: unix.SYS_UNLINKAT}}
	_ = editIndex(p.real, func(index *gitindex.Index) bool {
		before := len(index.Entries)
		index.Entries = slices.DeleteFunc(index.Entries, func(e gitindex.Entry) bool {
			return removal.judged(place{real: path.Join(root, e.Name)}).status == layout.Denied
		})
		return len(index.Entries) < before
	})
}

// spareStash takes the result of a removal. The user has been told of each file that stays.
func (c *call) spareStash(err error) error {
	if !errors.Is(err, unix.EROFS) && !errors.Is(err, unix.ENOTEMPTY) || !runsGit(int(c.tid), "clean") {
		return err
	}
	if parent, _ := c.status().number("PPid", 10); runsGit(int(parent), "stash") {
		return nil
	}
	return err
}
