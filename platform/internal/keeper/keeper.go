//go:build linux

// Package keeper runs in the sandbox's init, and restores the mounts as the host
// changes files: a mount vanishes when its file is replaced, and a glob may gain
// matches.
package keeper

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"sync/atomic"

	"sandline/platform/internal/glob"
	"sandline/platform/internal/layout"
)

// Keeper holds the present layout. New and Run must be called on one thread that
// is in the command's mount namespace.
type Keeper struct {
	guarded   bool
	unguarded []string
	rules     []layout.Rule
	known     map[layout.Rule]bool
	held      map[string]string      // without the guard: names whose removal ends the run
	roots     map[string]fs.FileInfo // the writable folders that must stay where they are
	watcher   *watcher
	current   atomic.Pointer[layout.Layout]
	follower  follower
}

// New covers what bubblewrap has left bare, and begins to watch.
func New(rules []layout.Rule, guarded bool) (*Keeper, error) {
	watcher, err := newWatcher()
	if err != nil {
		return nil, err
	}
	k := &Keeper{guarded: guarded, known: make(map[layout.Rule]bool, len(rules)), roots: map[string]fs.FileInfo{}, watcher: watcher}
	for _, rule := range rules {
		k.learn(rule)
	}
	return k, k.refresh()
}

// Layout gives the latest layout.
func (k *Keeper) Layout() *layout.Layout { return k.current.Load() }

// Unguarded lists the roots that had nothing to protect at the start.
func (k *Keeper) Unguarded() []string { return k.unguarded }

func (k *Keeper) learn(rule layout.Rule) (isNew bool) {
	if k.known[rule] {
		return false
	}
	k.known[rule], k.rules = true, append(k.rules, rule)
	return true
}

// Run returns only when a protection is lost, and says which. It calls onChange
// when something given to Follow may have changed.
func (k *Keeper) Run(onChange func()) error {
	for changed := k.walkAll(); ; {
		if changed {
			if err := k.refresh(); err != nil {
				return err
			}
		}
		news := k.watcher.wait()
		if changed = news.missed; changed {
			k.walkAll()
		}
		for _, dir := range slices.Sorted(maps.Keys(news.stale)) {
			if _, reread := k.watcher.polled[dir]; !reread { // along with a folder above it
				changed = k.learnAll(k.walk().Below(dir, news.stale[dir])) || changed
			}
		}
		for _, event := range news.events {
			if tag, held := k.held[event.path]; held && event.removed {
				// Covering it again would not do: the command may have made what is there now.
				return &Loss{Cause: Removed, Path: event.path, Tag: tag}
			}
			changed = k.notice(event) || event.named || changed
		}
		if news.woken || news.followed || news.missed {
			hasNewRules, hasNewWatches := k.catchUp()
			if changed = changed || hasNewRules; hasNewWatches || news.followed || news.missed {
				onChange()
			}
		}
	}
}

// notice looks for new matches at and below an entry that has appeared.
func (k *Keeper) notice(e event) (changed bool) {
	if e.removed {
		return false
	}
	name := path.Base(e.path)
	for _, index := range e.at.Matches(name) {
		changed = k.learnMatch(glob.Match{Path: e.path, Index: index}) || changed
	}
	if e.folder {
		return k.learnAll(k.walk().Below(e.path, e.at.Enter(name))) || changed
	}
	return k.learnAll(k.walk().Through(e.path, e.at.Enter(name))) || changed
}

// walk watches each folder before it reads it, so that nothing slips between.
func (k *Keeper) walk() glob.Walk {
	return glob.Walk{Root: k.Layout().Globs.Root, Workers: 1, OnFolder: k.watcher.watchGlobs}
}

func (k *Keeper) walkAll() (changed bool) {
	return k.learnAll(k.walk().Below("/", k.Layout().Globs.Root))
}

func (k *Keeper) learnAll(matches []glob.Match) (changed bool) {
	for _, match := range matches {
		if !match.Unlisted {
			changed = k.learnMatch(match) || changed
		}
	}
	return changed
}

func (k *Keeper) learnMatch(match glob.Match) bool {
	now := k.Layout()
	return k.learn(now.Globs.Rule(match, now.Roots))
}

// refresh lays the rules over the disk again, and covers what lies bare.
func (k *Keeper) refresh() error {
	now, err := layout.Build(k.rules, k.watcher.nameWatcher())
	if err != nil {
		return fmt.Errorf("the sandbox can no longer check its protections: %w", err)
	}
	first := k.current.Swap(now) == nil
	if first {
		k.unguarded = now.Unguarded()
		for _, root := range now.GuardedRoots() {
			k.roots[root] = nil
		}
	}
	if err := k.checkRoots(); err != nil {
		return err
	}
	if !k.guarded {
		k.held = now.Held()
	}
	mounts, err := now.Mounts(!k.guarded)
	if err != nil {
		return err
	}
	for _, mount := range mounts {
		if err := k.restore(mount, first); err != nil {
			return &Loss{Cause: Uncovered, Path: mount.Path, Tag: mount.Tag, Detail: err.Error()}
		}
	}
	// Children first, so that a process already inside a folder meets their mounts too.
	for _, mount := range slices.Backward(mounts) {
		if !first && mount.Access == layout.ReadWrite && !k.guarded {
			_ = cover(mount.Path, pin) // a name on the way to a required one is still among the held
		}
	}
	for _, name := range now.Absent() {
		if !k.guards(name.Path) {
			return &Loss{Cause: Absent, Path: name.Path, Tag: name.Tag}
		}
	}
	return nil
}

func (k *Keeper) checkRoots() error {
	for root, before := range k.roots {
		now, err := os.Lstat(root)
		if errors.Is(err, fs.ErrPermission) {
			continue // the command can close a folder above it
		}
		if err != nil || before != nil && !os.SameFile(before, now) {
			return &Loss{Cause: Moved, Path: root}
		}
		k.roots[root] = now
	}
	return nil
}

func (k *Keeper) guards(name string) bool {
	return k.guarded && !layout.WithinAny(name, k.unguarded)
}

func (k *Keeper) restore(mount layout.Mount, first bool) error {
	isLink := mount.Target != ""
	switch {
	case mount.Closed:
		return cover(mount.Path, maskWith("0"))
	case mount.Access == layout.Masked && !isLink:
		return cover(mount.Path, maskWith("755"))
	case mount.Access != layout.ReadOnly:
		return nil
	}
	// A run under way can do with the guard alone, and an unpinned symlink is
	// still among the held names.
	if err := cover(mount.Path, readOnly); !isLink && (first || !k.guards(mount.Path)) {
		return err
	}
	return nil
}
