//go:build linux

// Package keeper runs in the sandbox's init, and restores the mounts as the host
// changes files: a mount vanishes when its file is replaced, and a glob may gain
// matches.
package keeper

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync/atomic"
	"time"

	"sandline/platform/internal/glob"
	"sandline/platform/internal/guard"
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
	masks     []layout.Mount
	modes     map[string]folderMode
	git       gitViews
	copies    map[string]fs.FileInfo // see husky.go
	errands   chan func()
	stopped   chan struct{} // closed when Run returns
}

// New covers what bubblewrap has left bare, and begins to watch.
func New(rules []layout.Rule, guarded bool) (*Keeper, error) {
	watcher, err := newWatcher()
	if err != nil {
		return nil, err
	}
	k := &Keeper{guarded: guarded, known: make(map[layout.Rule]bool, len(rules)), roots: map[string]fs.FileInfo{}, watcher: watcher}
	k.errands, k.stopped = make(chan func(), 1), make(chan struct{})
	k.modes, k.copies = map[string]folderMode{}, map[string]fs.FileInfo{}
	k.git.indexes, k.git.excludes = map[string]*indexView{}, map[string]*excludeView{}
	for _, rule := range rules {
		k.learn(rule)
	}
	if err := k.refresh(); err != nil {
		return nil, err
	}
	return k, k.requireViews()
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
	defer close(k.stopped)
	guard.RunFirst()
	for changed := k.walkAll(); ; {
		if changed {
			if err := k.refresh(); err != nil {
				return err
			}
		}
		k.follower.confirm()
		news := k.watcher.wait()
		k.maskSaves(&news)
		k.hurry(news)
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
				return lost("lost-removed", event.path, tag, "")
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

// maskSaves races the command's file watchers to a hidden file that the host is saving. The mask
// of a temporary file goes along with its rename. If it comes too late for that, the rename is
// moments away, and must not have to wait while the rules are laid out again.
func (k *Keeper) maskSaves(n *news) {
	const renamesWithin = 5 * time.Millisecond
	var until time.Time
	for next := 0; next < len(n.events) || k.watcher.readMore(n, time.Until(until)); {
		for _, e := range n.events[next:] {
			if !e.removed && !e.folder && k.isToBeMasked(k.Layout(), e) {
				_ = cover(e.path, mask) // refresh tries again, and judges a failure
				until = cmp.Or(until, time.Now().Add(renamesWithin))
			}
		}
		next = len(n.events)
	}
}

// hurry does what cannot wait for the rules to be laid out again.
func (k *Keeper) hurry(news news) {
	if news.modes || news.missed {
		k.restoreModes()
	}
	if news.git || news.missed {
		k.syncCheckouts()
	}
	k.runErrand()
}

func (k *Keeper) runErrand() {
	select {
	case errand := <-k.errands:
		errand()
	default:
	}
}

func (k *Keeper) isToBeMasked(now *layout.Layout, e event) bool {
	return slices.ContainsFunc(k.masks, func(m layout.Mount) bool { return m.Path == e.path && m.Shows == "" }) ||
		slices.ContainsFunc(e.at.Matches(path.Base(e.path)), func(index int) bool {
			match := glob.Match{Path: e.path, Index: index}
			return now.Globs.Rule(match, now.Roots).Hides() && !now.Reopens(e.path) && !now.Globs.InPackage(match)
		})
}

// onThread runs an errand on the thread of Run, which alone can mount. It does nothing once Run has returned.
func (k *Keeper) onThread(errand func()) (ran bool) {
	done := make(chan struct{})
	select {
	case k.errands <- func() { errand(); close(done) }:
		k.watcher.wake()
	case <-k.stopped:
	}
	select {
	case <-done:
		return true
	case <-k.stopped:
		return false
	}
}

// Finish stores what the command left in git's views, and opens the folders that it closed. It is
// for when the command has ended.
func (k *Keeper) Finish() {
	finish := func() {
		k.restoreModes()
		k.storeCheckouts()
	}
	if !k.onThread(finish) {
		finish()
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
	return glob.Walk{Root: k.Layout().Globs.Root, Workers: 1, OnFolder: func(dir string, at glob.Position) {
		k.runErrand() // a large tree must not keep git waiting
		k.watcher.watchGlobs(dir, at)
	}}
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

// learnMatch leaves a package's new file to the next start. A mask would break the install that is writing it.
func (k *Keeper) learnMatch(match glob.Match) bool {
	now := k.Layout()
	return !now.Globs.InPackage(match) && k.learn(now.Globs.Rule(match, now.Roots))
}
