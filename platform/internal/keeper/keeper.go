//go:build linux

// Package keeper runs in the sandbox's init and keeps the mounts true while the
// host changes files: a mount vanishes when its file is replaced, and a glob
// may gain matches.
package keeper

import (
	"fmt"
	"path"
	"sync/atomic"

	"sandline/platform/internal/glob"
	"sandline/platform/internal/layout"
)

// Keeper holds the present layout. But for Layout and Unguarded, its methods
// must be called on one thread that is in the command's mount namespace.
type Keeper struct {
	guarded   bool
	unguarded []string
	rules     []layout.Rule
	known     map[layout.Rule]bool
	held      map[string]string // without the guard: names whose removal ends the run
	watcher   *watcher
	current   atomic.Pointer[layout.Layout]
}

// New covers what bubblewrap has left bare, and begins to watch.
func New(rules []layout.Rule, guarded bool) (*Keeper, error) {
	k := &Keeper{guarded: guarded, known: map[layout.Rule]bool{}, watcher: newWatcher()}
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

// Run returns only when a protection is lost, and says which.
func (k *Keeper) Run() error {
	for changed := k.walkAll(); ; {
		if changed {
			if err := k.refresh(); err != nil {
				return err
			}
		}
		events, complete := k.watcher.wait()
		if changed = !complete; !complete {
			k.walkAll()
		}
		for _, event := range events {
			if tag, held := k.held[event.path]; held && event.removed {
				// Covering it again would not do: the command may have made what is there now.
				return lost(event.path, tag, "was removed or moved outside the sandbox")
			}
			changed = k.notice(event) || event.named || changed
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
	now, err := layout.Build(k.rules, k.watcher.watchName)
	if err != nil {
		return fmt.Errorf("the sandbox can no longer check its protections: %w", err)
	}
	first := k.current.Swap(now) == nil
	if first {
		k.unguarded = now.Unguarded()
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
			return lost(mount.Path, mount.Tag, fmt.Sprintf("changed and could not be covered again (%v)", err))
		}
	}
	for _, name := range now.Absent() {
		if !k.guards(name.Path) {
			return lost(name.Path, name.Tag, "no longer exists, so no mount can protect it")
		}
	}
	return nil
}

func (k *Keeper) guards(name string) bool {
	return k.guarded && !layout.WithinAny(name, k.unguarded)
}

func (k *Keeper) restore(mount layout.Mount, first bool) error {
	isLink := mount.Target != ""
	switch {
	case mount.Access == layout.Masked && !isLink:
		return cover(mount.Path, mask)
	case mount.Access != layout.ReadOnly:
		return nil
	}
	// A run under way can do with the guard alone, and an unpinned symlink is
	// still among the held names.
	if err := cover(mount.Path, seal); !isLink && (first || !k.guards(mount.Path)) {
		return err
	}
	return nil
}

func lost(name, tag, how string) error {
	if tag != "" {
		name += " (" + tag + ")"
	}
	return fmt.Errorf("protection was lost: %s %s", name, how)
}
