package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"sandline/policy/message"
)

// A scan compares the project with the last tree, and builds the next. The two share every folder
// that has not changed.
type scan struct {
	*Store
	ctx     context.Context
	began   int64
	recheck bool          // the rules have changed
	helpers chan struct{} // a place for each further goroutine
	claimed int64         // the room that its copies will take
}

// A walk is the part of a scan that lists and stats: of the known folders, or of one new folder.
type walk struct {
	*scan
	isNew bool
	limit int64
	count atomic.Int64

	mu       sync.Mutex
	keptSize int64
	// unread are the files whose content may have changed, and unknown the folders that are new.
	unread, unknown []found
	omitted         []Omission
}

// found is an entry of the next tree that still needs work.
type found struct {
	path string
	*entry
	old *entry
}

// refresh makes s.tree the project as it is now, and ends the checkpoints of processes that died.
func (s *Store) refresh(ctx context.Context) error {
	sc := &scan{
		Store: s, ctx: ctx, began: time.Now().UnixNano(), recheck: s.head.Rules != s.current.Rules,
		helpers: make(chan struct{}, min(runtime.GOMAXPROCS(0), 8)),
	}
	tree, notKept, err := sc.run()
	if err != nil {
		return err
	}
	s.tree, s.notKept, s.scanned = tree, notKept, true
	if tree.sum != s.head.Tree || sc.recheck {
		s.head.Tree, s.head.Rules = tree.sum, s.current.Rules
		if err := s.saveHead(); err != nil {
			return err
		}
	}
	return s.endAbandoned()
}

func (sc *scan) run() (*entry, []Omission, error) {
	w := sc.newWalk()
	oldRoots, _ := sc.load(sc.tree) // a damaged tree only makes the scan slower
	tree := &entry{stamp: stamp{kind: directory}}
	for _, name := range sc.ownRoots() {
		root, err := w.root(name, named(oldRoots, name))
		if err != nil {
			return nil, nil, err
		}
		tree.entries = append(tree.entries, root)
	}
	if w.isOver() {
		return nil, nil, cmp.Or(sc.ctx.Err(), message.New("undo.too-many-entries", message.Number("limit", sc.Limits.Entries)).Err())
	}
	added, others := sc.walkAdded(oldRoots)
	tree.entries = append(tree.entries, added...)
	walks := append([]*walk{w}, others...)
	for _, w := range walks {
		w.admitNewFolders()
		w.unread = w.withinLimits(w.unread)
	}
	if sc.preparing != nil {
		sc.preparing(notKeptBy(walks))
	}
	for _, w := range walks {
		w.keepFiles(w.unread)
	}
	if err := sc.ctx.Err(); err != nil {
		return nil, nil, err
	}
	return tree, notKeptBy(walks), sc.seal(tree)
}

// newWalk holds new folders to the limit. Known ones may outgrow it, so that what is in them stays covered.
func (sc *scan) newWalk() *walk { return &walk{scan: sc, limit: 2 * int64(sc.Limits.Entries)} }

func (w *walk) root(name string, old *entry) (entry, error) {
	handle, err := openRoot(w.absolute(name))
	if err != nil {
		return entry{}, &fs.PathError{Op: "open", Path: w.absolute(name), Err: err}
	}
	root := w.folder(handle, name, old)
	if root.name = name; root.omitted != "" {
		return entry{}, &fs.PathError{Op: "read", Path: w.absolute(name), Err: fs.ErrPermission}
	}
	return root, nil
}

func notKeptBy(walks []*walk) (omitted []Omission) {
	for _, w := range walks {
		omitted = append(omitted, w.omitted...)
	}
	slices.SortFunc(omitted, func(a, b Omission) int { return cmp.Compare(a.Path, b.Path) })
	return omitted
}

func (w *walk) isOver() bool { return w.count.Load() > w.limit || w.ctx.Err() != nil }

// admitNewFolders walks each new folder that fits within the limit. Small ones go first, so that a
// folder of data cannot crowd out the source.
func (w *walk) admitNewFolders() {
	limit, waiting := int64(w.Limits.Entries), w.unknown
	slices.SortFunc(waiting, func(a, b found) int { return cmp.Compare(a.path, b.path) })
	for _, share := range []int64{limit / 10, limit} {
		waiting = slices.DeleteFunc(waiting, func(f found) bool {
			return w.admit(f, min(share, limit-w.count.Load()))
		})
	}
	for _, f := range waiting {
		w.omit(f, TooMany)
	}
}

func (w *walk) admit(f found, limit int64) (done bool) {
	handle, err := w.openFolder(f.path)
	if err != nil {
		w.omit(f, Unreadable)
		return true
	}
	inner := &walk{scan: w.scan, isNew: true, limit: limit}
	e := inner.folder(handle, f.path, &entry{})
	if inner.isOver() {
		return false
	}
	e.name = f.name
	*f.entry = e
	w.count.Add(inner.count.Load())
	w.unread, w.omitted = append(w.unread, inner.unread...), append(w.omitted, inner.omitted...)
	return true
}

// omit leaves a file or folder out, and notes it if the user would not expect that.
func (w *walk) omit(f found, why Reason) {
	f.omitted, f.sum, f.entries = why, digest{}, nil
	if why != hidden && why != special && why != Rebuilt {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.omitted = append(w.omitted, Omission{Path: f.path, Reason: why})
	}
}

// isRecent allows for the clock of file times, which ticks every few milliseconds, or on some
// disks every two seconds.
func (sc *scan) isRecent(st stamp) bool {
	tick := 20 * time.Millisecond
	if st.changed%int64(10*time.Millisecond) == 0 {
		tick += 2 * time.Second
	}
	return st.changed > sc.began-int64(tick)
}

// A listing is a folder's entries in the next tree. They are the old ones until one of them changes.
type listing struct {
	dir     string
	handle  folderHandle
	old     []entry
	entries []entry
	isOwn   bool
}

func (l *listing) edit(i int) *entry {
	if !l.isOwn {
		l.entries, l.isOwn = slices.Clone(l.entries), true
	}
	return &l.entries[i]
}

// folder gives the next entry of an open folder, without its name. It closes the handle.
func (w *walk) folder(handle folderHandle, dir string, old *entry) entry {
	defer handle.close()
	st, err := handle.stat(".")
	next := entry{stamp: st, recent: w.isRecent(st)}
	l := &listing{dir: dir, handle: handle}
	l.old, _ = w.load(old)
	if l.entries = l.old; err == nil && (l.old == nil || old.recent || old.stamp != st) {
		err = w.list(l)
	}
	if err != nil {
		next.kind = directory
		w.omit(found{path: dir, entry: &next}, Unreadable)
		return next
	}
	if w.count.Add(int64(len(l.entries))); !w.isOver() {
		w.visit(l)
	}
	if next.entries = l.entries; !l.isOwn {
		next.sum = old.sum
	}
	return next
}

func (w *walk) list(l *listing) error {
	names, err := l.handle.names()
	slices.Sort(names)
	l.entries, l.isOwn = make([]entry, 0, len(names)), true
	for _, name := range names {
		if e := *named(l.old, name); e.kind != absent || !w.isTransient(child(l.dir, name)) {
			e.name = name
			l.entries = append(l.entries, e)
		}
	}
	return err
}

// visit brings each entry of a listing up to date.
func (w *walk) visit(l *listing) {
	var keptSize int64
	var folders []int
	for i := range l.entries {
		e := &l.entries[i]
		st, err := l.handle.stat(e.name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			*l.edit(i) = entry{name: e.name}
		case err != nil:
			w.omit(w.renew(l, i, stamp{kind: other}), Unreadable)
		case st.kind == directory:
			if w.enters(l, i, st) {
				folders = append(folders, i)
			}
		case st == e.stamp && !e.recent && !w.recheck && e.omitted == "":
			keptSize += st.size
		default:
			w.file(l, i, st)
		}
	}
	w.mu.Lock()
	w.keptSize += keptSize
	w.mu.Unlock()
	w.descend(l, folders)
}

// renew replaces an entry by one that has only its stamp.
func (w *walk) renew(l *listing, i int, st stamp) found {
	e := l.edit(i)
	*e = entry{name: e.name, stamp: st, recent: w.isRecent(st)}
	return found{child(l.dir, e.name), e, named(l.old, e.name)}
}

func (w *walk) file(l *listing, i int, st stamp) {
	if e := &l.entries[i]; st == e.stamp && !w.recheck && (e.omitted == hidden || e.omitted == special) {
		return
	}
	f := w.renew(l, i, st)
	switch {
	case st.kind == other:
		w.omit(f, special)
	case w.current.Hidden(w.absolute(f.path)):
		w.omit(f, hidden)
	case st.kind == symlink:
		var err error
		if f.target, err = l.handle.readLink(f.name); err != nil {
			w.omit(f, Unreadable)
		}
	case st.size > w.Limits.File && !w.isGitObject(f.path):
		w.omit(f, TooLarge)
	default:
		w.mu.Lock()
		defer w.mu.Unlock()
		w.unread = append(w.unread, f)
	}
}

// enters decides whether this walk goes into a folder.
func (w *walk) enters(l *listing, i int, st stamp) bool {
	old := l.entries[i]
	if old.isKept(directory) && !w.recheck {
		return true
	}
	absolute := w.absolute(child(l.dir, old.name))
	known := old.kind == directory && !w.recheck
	switch {
	case known && (old.omitted == hidden || old.omitted == Rebuilt):
	case absolute == path.Dir(w.dir) || absolute == w.project || w.isSharedGit(absolute) || w.current.Hidden(absolute):
		w.omit(w.renew(l, i, st), hidden)
	case old.isKept(directory):
		return true
	case !w.isInGit(child(l.dir, old.name)) && w.current.Rebuilt(absolute):
		w.omit(w.renew(l, i, st), Rebuilt)
	case known && old.omitted == TooMany && old.stamp == st && w.scanned:
		w.omit(w.renew(l, i, st), TooMany)
	case w.isNew:
		return true
	default:
		f := w.renew(l, i, st)
		w.mu.Lock()
		defer w.mu.Unlock()
		w.unknown = append(w.unknown, f)
	}
	return false
}

// descend walks some of a listing's folders, side by side while there are idle processors.
func (w *walk) descend(l *listing, folders []int) {
	results := make([]entry, len(folders))
	var others sync.WaitGroup
	helpers := w.helpers
	if w.preparing != nil {
		helpers = nil // nothing waits for this walk, and Claude Code is starting
	}
	for n, i := range folders {
		enter := func() { results[n] = w.subfolder(l, &l.entries[i]) }
		select {
		case helpers <- struct{}{}:
			others.Go(func() {
				enter()
				<-helpers
			})
		default:
			enter()
		}
	}
	others.Wait()
	for n, i := range folders {
		next, old := &results[n], &l.entries[i]
		if next.name = old.name; next.sum == (digest{}) || next.stamp != old.stamp || next.recent != old.recent {
			*l.edit(i) = *next
		}
	}
}

func (w *walk) subfolder(l *listing, old *entry) (next entry) {
	name := child(l.dir, old.name)
	handle, err := l.handle.folder(old.name)
	if err == nil {
		return w.folder(handle, name, old)
	}
	if next.stamp, err = l.handle.stat(old.name); !errors.Is(err, fs.ErrNotExist) {
		w.omit(found{path: name, entry: &next}, Unreadable)
	}
	return next
}
