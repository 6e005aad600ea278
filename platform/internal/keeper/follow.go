//go:build linux

package keeper

import (
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/layout"
	"sandline/platform/internal/link"
	"sandline/platform/plan"
)

// follower takes in the denials that the host adds during a run.
type follower struct {
	mutex          sync.Mutex
	files, folders []string
	rules          []layout.Rule       // not yet learnt
	made           map[string]identity // what the command has made within folders
	waiting        []chan struct{}     // to be closed once rules are laid out

	// Only Run uses these.
	watched map[string]bool
	learnt  []chan struct{} // those of waiting whose rules are learnt
}

// identity tells a folder from a later one of the same name, which may get the same inode.
type identity struct {
	inode uint64
	birth unix.StatxTimestamp
}

// maxMade bounds the memory that a command can use up. A folder past it counts as the host's.
const maxMade = 10_000

func identify(dir string) (identity, bool) {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, dir, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_INO|unix.STATX_BTIME, &stat)
	return identity{stat.Ino, stat.Btime}, err == nil
}

// Follow adds denials, and replaces the files and folders to watch for the host.
// A denial stays for the rest of the run.
// If the order opens or hides a path, Follow returns only once that has taken effect.
func (k *Keeper) Follow(order link.Follow) {
	var applied chan struct{}
	if len(order.Writable) > 0 || slices.ContainsFunc(order.DenyWrite, func(d plan.LateDenial) bool { return d.Hide }) {
		applied = make(chan struct{})
	}
	k.take(order, applied)
	if applied != nil {
		<-applied // if Run fails instead, init ends
	}
}

func (k *Keeper) take(order link.Follow, applied chan struct{}) {
	f := &k.follower
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.files, f.folders = order.Files, order.Folders
	for _, denial := range order.DenyWrite {
		if then, made := f.made[denial.UnlessMade]; made {
			if now, _ := identify(denial.UnlessMade); now == then {
				continue
			}
		}
		rule := layout.Rule{Kind: layout.Added, Path: denial.Path, Tag: denial.Tag}
		if denial.Hide {
			rule.Kind = layout.Hidden
		}
		f.rules = append(f.rules, rule)
	}
	for _, dir := range order.Writable {
		if k.guarded {
			f.rules = append(f.rules, layout.Rule{Kind: layout.Writable, Path: dir})
		}
	}
	if applied != nil {
		f.waiting = append(f.waiting, applied)
	}
	k.watcher.wake()
}

// Made records that the command itself made a folder.
func (k *Keeper) Made(dir string) {
	f := &k.follower
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if len(f.made) >= maxMade || !layout.WithinAny(dir, f.folders) {
		return
	}
	if f.made == nil {
		f.made = map[string]identity{}
	}
	if id, ok := identify(dir); ok {
		f.made[dir] = id
	}
}

// confirm comes after the rules have been laid out.
func (f *follower) confirm() {
	for _, applied := range f.learnt {
		close(applied)
	}
	f.learnt = nil
}

// catchUp acts on the calls to Follow. The host read each file before it was
// watched, so after a new watch it must read again.
func (k *Keeper) catchUp() (hasNewRules, hasNewWatches bool) {
	f := &k.follower
	f.mutex.Lock()
	files, folders, rules := f.files, f.folders, f.rules
	f.rules, f.waiting, f.learnt = nil, nil, append(f.learnt, f.waiting...)
	f.mutex.Unlock()

	for _, rule := range rules {
		hasNewRules = k.learn(rule) || hasNewRules
	}
	watched := map[string]bool{}
	for _, name := range files {
		k.watcher.follow(name, watched)
	}
	for _, dir := range folders {
		k.watcher.follow(dir+"/"+anyEntry, watched)
	}
	for name := range watched {
		hasNewWatches = hasNewWatches || !f.watched[name]
	}
	f.watched = watched
	return hasNewRules, hasNewWatches
}
