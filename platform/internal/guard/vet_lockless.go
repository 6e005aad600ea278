//go:build linux

package guard

import (
	"path"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/layout"
	"sandline/platform/plan"
)

// Two git commands change many files without the index's lock, so there is no moment at which to ask.
// Each must stop with nothing changed. `git apply` removes all the files of a patch before it writes
// any, and would lose their edits: it is journalled, and undone at its first protected file.
// `git worktree remove` is refused from the start if the worktree is protected.

// thread tells a shell that removes its here-document, by a full path, from the git that it becomes.
type thread struct {
	tid      uint32
	fullPath bool
}

// callersLockless gives nil unless the caller is one of those two commands.
func (c *call) callersLockless(number int32, a [6]uint64) *checkout {
	if number == unix.SYS_SYMLINKAT {
		a[0], a[1] = a[1], a[2]
	} else if number != unix.SYS_UNLINKAT && number != unix.SYS_MKDIRAT && (number != unix.SYS_OPENAT || a[2]&unix.O_EXCL == 0) {
		return nil
	}
	if int32(a[0]) != unix.AT_FDCWD {
		return nil
	}
	name, _ := c.text(a[1])
	caller := thread{c.tid, path.IsAbs(name)}
	co, known := c.Vet.lockless[caller]
	if known {
		return co
	}
	switch {
	case !caller.fullPath && runsGit(int(c.tid), "apply"):
		co = &checkout{lockless: true}
	case caller.fullPath && runsGit(int(c.tid), "worktree", "remove") && c.refuseWorktree(a):
		co = &checkout{lockless: true, stopped: true}
	}
	c.Vet.forgetEnded()
	c.Vet.lockless[caller] = co
	return co
}

// refuseWorktree reports the link of the worktree around a path, if that is protected.
func (c *call) refuseWorktree(a [6]uint64) bool {
	p, err := c.placeAt(a[0], a[1], false)
	for dir := path.Dir(p.real); err == nil && dir != "/"; dir = path.Dir(dir) {
		if status, tag := c.rules.Verdict(dir + "/.git"); status == layout.Denied && exists(dir+"/.git") {
			c.OnBlocked(plan.BlockedWrite{Path: dir + "/.git", Tag: tag})
			return true
		}
	}
	return false
}

// forgetEnded drops the threads that have ended, before their numbers are used again.
func (v *Vet) forgetEnded() {
	const most = 64
	for caller, co := range v.lockless {
		if (co != nil || len(v.lockless) > most) && unix.Kill(int(caller.tid), 0) != nil {
			if delete(v.lockless, caller); co != nil {
				co.journal.close()
			}
		}
	}
}

// stop takes back what a command without a lock has changed, and refuses all else that it tries.
func (co *checkout) stop() {
	co.journal.undo()
	co.journal.close()
	co.stopped = true
}
