//go:build linux

package keeper

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/layout"
	"sandline/platform/internal/realfile"
	"sandline/policy/gitindex"
)

// indexView is git's index with the hidden files marked, so that git neither looks at them nor
// misses them. The marks never reach the real index, where they would hide the user's own edits.
type indexView struct {
	checkout
	rules  *layout.Layout
	hidden []string // the masks, from the checkout's top
	stale  bool     // hidden has changed
	// private is set without the guard. See private_index.go.
	private *privateIndex

	real    fs.FileInfo // what the view was made from
	mounted fs.FileInfo
	// unusable is why git must not change this index from inside.
	unusable error
	// missing is set if the view is needed, and init cannot mount it. See unviewed.go.
	missing bool

	// A git that started before the last remount may have read the real index.
	remounted time.Time
	lastPID   int
}

// hiddenMarks holds both marks, since a sparse checkout clears SkipWorktree where it finds a file.
const hiddenMarks = gitindex.SkipWorktree | gitindex.AssumeUnchanged

// hiddenError is a refusal to let git record something about a hidden file.
type hiddenError struct{ path string }

func (e *hiddenError) Error() string      { return e.path + " is hidden" }
func (e *hiddenError) HiddenPath() string { return e.path }

func (k *Keeper) updateIndexes(now *layout.Layout, hidden map[checkout][]string) {
	for c := range hidden {
		if name := c.gitDir + "/index"; k.git.indexes[c.gitDir] == nil && !now.Hides(name) {
			view := &indexView{checkout: c}
			if status, _ := now.Verdict(name); status == layout.Open && !k.guards(name) {
				view.private = &privateIndex{watch: k.watcher.watchGit}
			}
			k.git.indexes[c.gitDir] = view
		}
	}
	var gitDirs []string
	for gitDir, view := range k.git.indexes {
		view.stale = view.stale || !slices.Equal(view.hidden, hidden[view.checkout])
		view.rules, view.hidden, gitDirs = now, hidden[view.checkout], append(gitDirs, gitDir)
		k.watcher.watchGit(view.name())
	}
	k.git.gitDirs.Store(&gitDirs)
}

func (v *indexView) name() string { return v.gitDir + "/index" }

func (v *indexView) hides(name string) bool {
	return layout.WithinAny(name, v.hidden) && v.rules.Hides(path.Join(v.root, name))
}

// sync makes the view again if the real index, or what is hidden, has changed.
func (v *indexView) sync() {
	if v.private != nil {
		if v.private.store(v) {
			return
		}
		defer v.private.repair(v)
	}
	var real snapshot
	current := !v.stale && (v.mounted == nil || isShown(v.name(), v.mounted))
	err := realfile.Outside(func() (err error) {
		if current = current && isCurrent(v.name(), v.real); !current {
			real, err = readSnapshot(v.name())
		}
		return err
	})
	if current {
		return
	}
	v.real, v.stale = real.info, false
	v.unusable = cmp.Or(err, v.show(real))
	if v.missing = cannotMount(v.unusable) || errors.Is(v.unusable, unix.ENOSYS); v.missing {
		v.unusable = nil
	}
}

func (v *indexView) show(real snapshot) error {
	index, err := v.parseIfHolding(real.data)
	if v.private != nil && index != nil {
		v.private.noteMarks(v, index)
		v.private.plantTripwires(v, index)
	}
	marked, conflict := v.mark(index)
	if v.private != nil && v.private.folder != "" && marked == nil {
		marked = real.data // git inside may be at work on the private index, so that stays in use
	}
	if v.private != nil && marked != nil {
		return cmp.Or(v.private.show(v, marked, real.info.ModTime()), conflict)
	}
	unmountView(v.name(), v.mounted)
	if v.mounted = nil; marked == nil {
		return err
	}
	err = v.mount(v.name(), marked, real.info.ModTime())
	v.remounted, v.lastPID = time.Now(), lastPID()
	return cmp.Or(err, conflict)
}

// parseIfHolding gives nil for an index that has no hidden file.
func (v *indexView) parseIfHolding(data []byte) (*gitindex.Index, error) {
	if !gitindex.MayHold(data, v.hidden) {
		return nil, nil
	}
	index, err := gitindex.Parse(data, func(name string) ([]byte, error) {
		shared, err := readSnapshot(v.gitDir + "/" + name)
		return shared.data, err
	})
	if err != nil || !slices.ContainsFunc(index.Entries, func(e gitindex.Entry) bool { return v.hides(e.Name) }) {
		return nil, err
	}
	return index, nil
}

// mark gives the content of the view. No mark holds on a conflict, which git would settle as a deletion.
func (v *indexView) mark(index *gitindex.Index) (marked []byte, conflict error) {
	if index == nil {
		return nil, nil
	}
	for _, e := range index.Entries {
		if v.hides(e.Name) {
			if e.SetMarks(hiddenMarks); e.Unmerged() {
				conflict = &hiddenError{path.Join(v.root, e.Name)}
			}
		}
	}
	return index.Bytes(), conflict
}

// unmark gives the hidden files of an index from inside the marks that they have in the real one.
// It refuses an entry that git has read from what stands in a hidden file's place.
func (v *indexView) unmark(index *gitindex.Index) error {
	before, err := v.hiddenEntries(v.name())
	if err != nil {
		return err
	}
	for _, e := range index.Entries {
		if !v.hides(e.Name) {
			continue
		}
		old, known := before[e.Name]
		if e.FromFile() && (!known || !bytes.Equal(old.Object(), e.Object())) {
			return &hiddenError{path.Join(v.root, e.Name)}
		}
		if known && !v.private.isLeak(old) {
			e.SetMarks(old.Marks())
		} else if e.Marks() == hiddenMarks {
			e.SetMarks(0)
		}
	}
	return nil
}

// readBeneath reads the file that a view covers.
func readBeneath(name string) (real snapshot, err error) {
	err = realfile.Outside(func() (err error) { real, err = readSnapshot(name); return err })
	return real, err
}

// hiddenEntries reads those of an index as it is on the disk. A damaged one has none.
func (v *indexView) hiddenEntries(name string) (map[string]gitindex.Entry, error) {
	real, err := readBeneath(name)
	if err != nil {
		return nil, err
	}
	entries := map[string]gitindex.Entry{}
	if index, _ := v.parseIfHolding(real.data); index != nil {
		for _, e := range index.Entries {
			if v.hides(e.Name) {
				entries[e.Name] = e
			}
		}
	}
	return entries, nil
}

// mount covers name with a view that nothing can write.
func (v *indexView) mount(name string, marked []byte, modified time.Time) error {
	view, mounted, err := showView(name, marked, modified, false)
	if err != nil {
		return err
	}
	v.mounted = mounted
	return view.Close()
}

// install takes the marks out of the index that git has written, and renames it onto the real one.
// The new view is mounted first and goes along, so that no reader meets the real index.
func (v *indexView) install(from string) error {
	file, err := realfile.Open(from, unix.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	written, err := snapshotOf(file)
	if err != nil {
		return err
	}
	index, err := v.parseIfHolding(written.data)
	if err = cmp.Or(err, v.refuseDeletions(from)); err != nil {
		return err
	}
	old := v.mounted
	if index != nil {
		if err := v.unmark(index); err != nil {
			return err
		}
		if written.info, err = fill(file, index.Bytes(), written.info.ModTime()); err != nil {
			return err
		}
		marked, _ := v.mark(index)
		if err := v.mount(from, marked, written.info.ModTime()); err != nil && !cannotMount(err) {
			return err
		}
	}
	if err := renameOutside(from, v.name()); err != nil {
		unmountView(from, v.mounted)
		v.mounted = old
		return err
	}
	if v.real = written.info; index == nil {
		v.mounted = nil
	}
	return nil
}

func (v *indexView) finish() {
	if v.private != nil {
		v.private.finish(v)
	}
}

// lastPID gives the newest process of the sandbox.
func lastPID() int {
	text, _ := os.ReadFile("/proc/loadavg")
	pid, _ := strconv.Atoi(strings.TrimSpace(string(text[bytes.LastIndexByte(text, ' ')+1:])))
	return pid
}

// withIndex runs an errand on the view of a git folder's index, if it has one.
func (k *Keeper) withIndex(gitDir string, errand func(*indexView) error) (viewed bool, err error) {
	if !slices.Contains(*k.git.gitDirs.Load(), gitDir) {
		return false, nil
	}
	if !k.onThread(func() { err = errand(k.git.indexes[gitDir]) }) {
		err = errors.New("the sandbox is ending")
	}
	return true, err
}

// MayLockIndex is asked before a process locks an index. If that process may have read the real
// index just as the host replaced it, the answer is EEXIST, as if the host still held the lock.
func (k *Keeper) MayLockIndex(gitDir string, pid int) error {
	const readsWithin = time.Second // of locking
	if slices.Contains(*k.git.awaited.Load(), gitDir) {
		k.onThread(func() { _ = k.refresh() }) // Run hears of the new repository too, and judges a failure
	}
	_, err := k.withIndex(gitDir, func(v *indexView) error {
		if v.sync(); pid <= v.lastPID && time.Since(v.remounted) < readsWithin {
			return unix.EEXIST
		}
		return v.unusable
	})
	return err
}

// InstallIndex renames a file onto the index of a git folder, unless that has no view.
func (k *Keeper) InstallIndex(gitDir, from string) (viewed bool, err error) {
	return k.withIndex(gitDir, func(v *indexView) error { return v.install(from) })
}
