// Package checkpoint keeps what a project held before and after each command, and puts it back.
//
// A scan turns the project into a tree of folders, stored by content as git stores its trees. It
// reads only the files whose times have changed since the last scan. A checkpoint is two such
// trees. All of this runs on the host, so it is the same under every kind of sandbox.
//
// Commands can change the project at any moment, so every name is opened from its folder's
// descriptor, and no link is ever followed.
package checkpoint

import (
	"context"
	"time"
)

// Scope says what belongs to a project. Its paths, and those that its functions get, are absolute
// and hold no links, except that the last name may be one. The functions are called concurrently.
type Scope struct {
	Dir string
	Git Repository
	// Hidden picks what is never read.
	Hidden func(path string) bool
	// Rebuilt picks the folders that a tool can make again, which are left out.
	Rebuilt func(path string) bool
	// Protected picks what a restore must not write.
	Protected func(path string) bool
	// Rules must change whenever the answers of Hidden or Rebuilt may, since those are remembered.
	Rules string
}

// Repository is the checkout that a project lies in, if any.
type Repository struct {
	// Root is its top. Dir is its own git folder, and CommonDir the one that all worktrees share.
	Root, Dir, CommonDir string
	// Shared adds CommonDir to the project, although it lies outside.
	Shared bool
}

// Limits bound the time and the room that checkpoints take.
type Limits struct {
	// File is the size of the largest file that is kept. It does not apply to git's objects.
	File int64
	// Project is the most that is kept of one state of a project. The smallest files come first.
	Project int64
	// Entries is the most files and folders that are scanned.
	Entries int
	// Store is the size at which a project's oldest checkpoints go, and Total the size of all
	// stores at which those of the projects that were used longest ago go.
	Store, Total int64
	// Free is the room that is left on the store's disk, or a twentieth of a small disk.
	Free        int64
	Age         time.Duration
	Checkpoints int
}

// DefaultLimits are those that docs/undo.md states.
func DefaultLimits() Limits {
	return Limits{
		File: 256 << 20, Project: 2 << 30, Entries: 200_000, Store: 5 << 30, Total: 10 << 30, Free: 512 << 20,
		Age: 14 * 24 * time.Hour, Checkpoints: 1000,
	}
}

// A Checkpoint is what changed while one command ran.
type Checkpoint struct {
	ID      string    `json:"id"`
	Start   time.Time `json:"start"`
	End     time.Time `json:"end"`
	Command string    `json:"command"`
	// Added are the real paths of its working directories outside the project.
	Added []string `json:"added,omitempty"`
	// Overlaps holds the commands that ran at the same time, whose changes may be among these.
	Overlaps []string `json:"overlaps,omitempty"`
	// Interrupted is set if sandline was killed before the command ended, or a restore stopped early.
	Interrupted bool `json:"interrupted,omitempty"`
	// Idle marks the time between two lines of a shell, whose changes are mostly the user's own.
	Idle bool `json:"idle,omitempty"`
	// Undoes is the checkpoint that this one took back, if it is a restore.
	Undoes string `json:"undoes,omitempty"`
	Files  []File `json:"files"`
}

// A File is one changed file, link or folder.
type File struct {
	// Path is relative to the project, with slashes. In an added folder it is absolute.
	Path   string
	Change Change
	Folder bool
	// NotKept, if set, says why the store lacks what was there before.
	NotKept Reason
}

// Change says what happened to a file.
type Change string

// The changes.
const (
	Added    Change = "added"
	Modified Change = "modified"
	Deleted  Change = "deleted"
)

// A Reason says why a file is not kept, or why a restore leaves it alone. Its values are stored.
type Reason string

// Why a file is not kept.
const (
	Rebuilt    Reason = "rebuilt"
	TooLarge   Reason = "too-large"
	TooMany    Reason = "too-many"
	OverLimit  Reason = "over-limit"
	NoRoom     Reason = "no-room"
	Unreadable Reason = "unreadable"
	Outside    Reason = "outside"
	Everyones  Reason = "everyones" // the home folder, or one for temporary files
	hidden     Reason = "hidden"
	special    Reason = "special" // a socket, pipe or device
)

// Why else a restore leaves a file alone.
const (
	ChangedLater Reason = "changed-later"
	Protected    Reason = "protected"
	// InTheWay marks a path at which something now stands that the store could not bring back.
	InTheWay Reason = "in-the-way"
	// OtherWorktree marks git's state for a checkout outside the project.
	OtherWorktree Reason = "other-worktree"
	// HistoryGone marks git's state when objects that it may need are gone, and were not kept.
	HistoryGone Reason = "history-gone"
	Damaged     Reason = "damaged"
	Failed      Reason = "failed"
)

// An Omission is a file that is not kept, or that a restore leaves alone.
type Omission struct {
	Path   string
	Reason Reason
	// Err is the cause, for Failed.
	Err error
}

// Prepare does the slow part ahead of the first command: it copies what the store lacks, and drops
// what is past the limits. onNotKept hears what will not be kept, before the copying begins.
func (s *Store) Prepare(ctx context.Context, added []string, onNotKept func([]Omission)) error {
	return s.locked(ctx, func() error {
		s.preparing = onNotKept
		defer func() { s.preparing = nil }()
		if err := s.remember(added); err != nil {
			return err
		}
		if err := s.refresh(ctx); err != nil {
			return err
		}
		return s.pruneIfDue()
	})
}

// Begin records the project as it is, before a command. Commands may overlap, in any processes.
// Of the checkpoint, only Command, Added and Idle are given.
func (s *Store) Begin(ctx context.Context, c Checkpoint) (r *Running, err error) {
	err = s.locked(ctx, func() error {
		r, err = s.begin(ctx, c)
		return err
	})
	return r, err
}

// An Outcome is what a command did.
type Outcome struct {
	// Checkpoint is nil if nothing changed.
	Checkpoint *Checkpoint
	// Lost names the work that the command destroyed, and that only the checkpoint can bring back.
	Lost []string
	// NotKept is what the next command could destroy for good.
	NotKept []Omission
}

// End records what the command changed. If it fails, the next use of the store tries again.
func (r *Running) End() (outcome Outcome, err error) {
	s := r.store
	defer r.release()
	err = s.locked(context.Background(), func() error {
		made, err := s.end(r)
		if outcome.NotKept = s.notKept; made != nil {
			if outcome.Checkpoint = &made.Checkpoint; !made.Idle {
				outcome.Lost = s.lostWork(made)
			}
			_ = s.pruneIfDue() // the checkpoint is safe, and the next command prunes again
		}
		return err
	})
	return outcome, err
}
