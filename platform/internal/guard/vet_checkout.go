//go:build linux

package guard

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/layout"
	"sandline/platform/plan"
)

// checkout is what git does to the working tree while it holds the index's lock. Git carries on past
// a file that it cannot write, and would leave the tree half changed. So its changes to protected
// files are held, and seem to it to have worked, while all others are journalled. When git commits
// the index, the held changes are reviewed. If they are refused the journal is undone and the commit
// fails, which git does before it moves any branch.
type checkout struct {
	held       map[string]heldChange // by real path
	hidden     string                // a hidden file among them
	journal    journal
	reserved   []string // see reserve
	overflowed bool     // some changes could not be held
	// dropping is set once git has asked to drop the lock.
	dropping bool
	// These are of vet_lockless.go.
	lockless, stopped bool
}

// heldChange is a removal if it has no mode.
type heldChange struct {
	mode   fs.FileMode
	draft  *os.File
	target string      // of a symlink
	seen   fs.FileInfo // what stood in for that
}

// maxHeld bounds the descriptors that one checkout can use up.
const maxHeld = 2000

func (c *call) lockIndex(lock *gitLock, p place, how unix.OpenHow) (int, error) {
	if p.kind() != 0 {
		return 0, unix.EEXIST
	}
	if err := c.indexRefusal(c.Vet.indexes.MayLockIndex(path.Dir(p.real), int(c.tid))); err != nil {
		return 0, err
	}
	lock.checkout = &checkout{held: map[string]heldChange{}}
	return c.openFor(p, how)
}

// checkWrittenIndex comes when git takes a further lock. A commit locks the branch, and moves it,
// before it commits the index that it has written.
func (c *call) checkWrittenIndex() error {
	lock := c.callersCheckout()
	if lock == nil {
		return nil
	}
	return c.indexRefusal(c.Vet.indexes.CheckIndex(path.Dir(lock.path), lock.path))
}

// indexRefusal turns an error of Indexes into one for the caller.
func (c *call) indexRefusal(err error) error {
	var hidden interface{ HiddenPath() string }
	if errors.As(err, &hidden) {
		c.Vet.host.HiddenInGit(hidden.HiddenPath())
		return unix.EROFS
	}
	if _, isErrno := errors.AsType[unix.Errno](err); err != nil && !isErrno {
		return unix.EIO
	}
	return err
}

func (c *call) commitIndex(lock *gitLock, index place) error {
	if index.status != layout.Open {
		return errOrdinary
	}
	if err := c.settleCheckout(lock); err != nil {
		return err
	}
	if err := c.Vet.correctStats(lock.path); err != nil {
		return c.indexRefusal(err)
	}
	viewed, err := c.Vet.indexes.InstallIndex(path.Dir(lock.path), lock.path)
	if !viewed {
		_, err = c.dispatch()
	} else {
		err = c.indexRefusal(err)
	}
	if err == nil {
		c.Vet.abandon(lock)
	}
	return err
}

// settleCheckout returns nil once the held changes, if there are any, are on the disk.
func (c *call) settleCheckout(lock *gitLock) error {
	co := lock.checkout
	if len(co.held) == 0 && lock.outcome == undecided {
		return nil
	}
	err := c.Vet.await(lock, func() (plan.Review, error) {
		co.release()
		if co.journal.seal(); co.hidden != "" {
			// Git could not see whether the user has changed it, so nobody can say that this is safe.
			c.Vet.host.HiddenInGit(co.hidden)
			return plan.Review{}, unix.EROFS
		}
		return co.review()
	})
	if lock.outcome == accepted {
		c.Vet.noteInstalled(co)
	}
	if lock.outcome != undecided {
		co.end(lock.outcome == accepted)
	}
	return err
}

func (co *checkout) review() (review plan.Review, err error) {
	if co.overflowed {
		return plan.Review{}, unix.EFBIG
	}
	left := maxReviewed
	for _, name := range slices.Sorted(maps.Keys(co.held)) {
		change := co.held[name]
		after := plan.Content{Mode: change.mode, Text: change.target}
		if change.draft != nil {
			if after.Text, err = readDraft(change.draft, left); err != nil {
				return plan.Review{}, err
			}
		}
		left -= len(after.Text)
		review.Files = append(review.Files, plan.FileChange{Path: name, After: after})
	}
	return review, nil
}

// end undoes the journal, unless nothing is held or the host has written what is.
func (co *checkout) end(installed bool) {
	co.release()
	if len(co.held) > 0 && !installed {
		co.journal.undo()
	}
	co.journal.close()
	for _, change := range co.held {
		change.draft.Close()
	}
	clear(co.held)
}

// callersCheckout finds the lock of the index that the caller holds, or works for.
func (c *call) callersCheckout() *gitLock {
	for _, lock := range c.Vet.locks {
		if lock.checkout != nil && lock.review == 0 && (lock.holder == c.tid || lock.holder == c.employer()) {
			return lock
		}
	}
	return nil
}

// employer gives the parent of one of the processes that write the files under checkout.workers.
func (c *call) employer() uint32 {
	parent, known := c.Vet.workers[c.tid]
	if !known {
		if line, _ := os.ReadFile("/proc/" + strconv.Itoa(int(c.tid)) + "/cmdline"); bytes.Contains(line, []byte("checkout--worker")) {
			number, _ := c.status().number("PPid", 10)
			parent = uint32(number)
		}
		c.Vet.workers[c.tid] = parent
	}
	return parent
}

// duringCheckout holds or journals a call. Git replaces a file by removing it and making another.
func (c *call) duringCheckout(co *checkout, number int32, a [6]uint64) (int, error) {
	at, address := a[0], a[1]
	switch {
	case number == unix.SYS_SYMLINKAT:
		at, address = a[1], a[2]
	case number == unix.SYS_OPENAT && a[2]&unix.O_EXCL != 0, number == unix.SYS_MKDIRAT, number == unix.SYS_UNLINKAT:
	default:
		return c.dispatch()
	}
	p, found := c.inWorkingTree(at, address)
	switch {
	case co.stopped:
		return 0, unix.EROFS
	case !found:
		return c.dispatch()
	case p.status == layout.Denied && co.lockless:
		co.stop()
		c.OnBlocked(plan.BlockedWrite{Path: p.real, Tag: p.tag})
		return 0, unix.EROFS
	case p.status == layout.Denied:
		return c.hold(co, p.real, number, a)
	case p.status != layout.Open && (p.status != layout.Pinned || number != unix.SYS_MKDIRAT):
		return c.dispatch()
	case number == unix.SYS_UNLINKAT:
		removed := co.journal.keep(p.real)
		_, err := c.dispatch()
		co.journal.add(removed, err == nil)
		return 0, err
	}
	value, err := c.dispatch()
	co.journal.add(step{path: p.real, made: true, folder: number == unix.SYS_MKDIRAT}, err == nil)
	return value, err
}

// inWorkingTree judges a path as git gives those of a checkout: from the top of the tree, which is its
// folder, and through no symlink. The folders on the way need not exist, since they may be held.
func (c *call) inWorkingTree(at, address uint64) (place, bool) {
	name, err := c.text(address)
	if err != nil || int32(at) != unix.AT_FDCWD || !fs.ValidPath(strings.ToValidUTF8(name, "_")) || isInGitFolder(name) {
		return place{}, false
	}
	top, err := c.folder(unix.AT_FDCWD)
	if err != nil {
		return place{}, false
	}
	root, ok := c.readLink(c.ownFDs, strconv.Itoa(top))
	if status, _ := c.rules.Verdict(root); !ok || isInGitFolder(root) || status == layout.Outside || status == layout.Denied || !(place{dir: top}).beside(".git") {
		return place{}, false
	}
	return c.judged(place{real: path.Join(root, name)}), true
}

func isInGitFolder(name string) bool {
	return strings.Contains("/"+strings.ToLower(name)+"/", "/.git/")
}

func (c *call) hold(co *checkout, real string, number int32, a [6]uint64) (given int, err error) {
	var change heldChange
	switch {
	case len(co.held) >= maxHeld:
		co.overflowed = true
		return c.dispatch()
	case number == unix.SYS_MKDIRAT:
		return 0, nil // the host makes the folders that the files need
	case number == unix.SYS_UNLINKAT && int32(a[2]) != 0:
		return 0, unix.ENOTEMPTY // and removes those that they leave empty
	case number == unix.SYS_SYMLINKAT:
		change.mode = plan.Symlink
		change.target, err = c.text(a[0])
		if !c.rules.Hides(real) {
			co.reserve(real)
		}
		change.seen, _ = os.Lstat(real)
	case number == unix.SYS_OPENAT:
		change.mode = plan.ModeOf(fs.FileMode(a[3]) & fs.ModePerm)
		change.draft, given, err = c.draft(a[2])
	}
	if err != nil {
		return 0, err
	}
	co.held[real].draft.Close()
	if co.held[real] = change; c.rules.Hides(real) {
		co.hidden = real
	}
	return given, nil
}
