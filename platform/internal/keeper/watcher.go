//go:build linux

package keeper

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/glob"
)

// watcher is inotify on the thread's own view of the disk. Unlike fsnotify it
// needs no second thread between an event and the mount that answers it.
type watcher struct {
	fd, wakeFD int
	folders    map[int32]*folder
	paths      map[string]bool // of those folders
	buffer     []byte

	share     int // how many folders may be watched for globs; 0 until it is needed
	polled    map[string]polledFolder
	unwatched bool // a name could not be watched, so everything is checked at each poll
	lastPoll  time.Time
}

type folder struct {
	path     string
	names    map[string]bool // entries on the way to a rule's path
	followed map[string]bool // entries that the host wants to hear of
	git      map[string]bool // entries of which git is shown a view
	at       glob.Position
}

type event struct {
	path            string
	at              glob.Position // in the folder that holds it
	named           bool
	folder, removed bool
}

// news is what happened during a wait.
type news struct {
	events   []event
	stale    map[string]glob.Position // polled folders that have changed
	followed bool                     // a followed entry has changed
	git      bool                     // a file behind one of git's views has changed
	modes    bool                     // the mode of a folder may have changed
	woken    bool
	missed   bool // anything may have changed
}

const (
	entryChanges = unix.IN_CREATE | unix.IN_MOVED_TO | unix.IN_DELETE | unix.IN_MOVED_FROM
	anyEntry     = "\x00" // no real name
)

func newWatcher() (*watcher, error) {
	wakeFD, err := unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK)
	if err != nil {
		return nil, os.NewSyscallError("eventfd", err)
	}
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	return &watcher{
		fd: fd, wakeFD: wakeFD, unwatched: err != nil, buffer: make([]byte, 16<<10),
		folders: map[int32]*folder{}, paths: map[string]bool{}, polled: map[string]polledFolder{},
	}, nil
}

// wake ends a wait. It is the only method that other goroutines may call.
func (w *watcher) wake() {
	_, _ = unix.Write(w.wakeFD, binary.NativeEndian.AppendUint64(nil, 1)) // the counter cannot fill
}

// nameWatcher returns a function that watches names. It asks the kernel once for each
// folder, so it is for one pass: the folder's own name was watched before.
func (w *watcher) nameWatcher() func(name string) {
	asked := map[string]*folder{}
	return func(name string) {
		dir := path.Dir(name)
		if asked[dir] == nil {
			watched, ok := w.watch(dir, entryChanges)
			asked[dir], w.unwatched = watched, w.unwatched || !ok
		}
		asked[dir].names[path.Base(name)] = true
	}
}

// follow watches a name and the way to it, and adds to done those whose folder exists.
func (w *watcher) follow(name string, done map[string]bool) {
	if name == "/" || done[name] {
		return
	}
	w.follow(path.Dir(name), done)
	changes := uint32(entryChanges)
	if info, err := os.Lstat(name); err != nil || !info.IsDir() {
		changes |= unix.IN_CLOSE_WRITE
	}
	watched, ok := w.watch(path.Dir(name), changes)
	w.unwatched = w.unwatched || !ok
	if watched.followed[path.Base(name)] = true; watched.path != "" {
		done[name] = true
	}
}

// watchGit watches a file for every change.
func (w *watcher) watchGit(name string) {
	watched, ok := w.watch(path.Dir(name), entryChanges|unix.IN_CLOSE_WRITE)
	watched.git[path.Base(name)], w.unwatched = true, w.unwatched || !ok
}

// watchMode watches a folder's own mode.
func (w *watcher) watchMode(dir string) {
	_, ok := w.watch(dir, unix.IN_ATTRIB)
	w.unwatched = w.unwatched || !ok
}

// watchGlobs adds to what a folder is watched for: symlinks may lead to it twice.
func (w *watcher) watchGlobs(dir string, at glob.Position) {
	if w.paths[dir] || w.withinShare() {
		if watched, ok := w.watch(dir, entryChanges); ok {
			watched.at = union(watched.at, at)
			delete(w.polled, dir)
			return
		}
	}
	w.poll(dir, at)
}

func union(known, at glob.Position) glob.Position {
	if len(known) == 0 {
		return at
	}
	if _, isNew := at.Beyond(known); isNew {
		return slices.Concat(known, at)
	}
	return known
}

// watch is not ok if the folder could change unseen. A folder that has no watch has no path.
func (w *watcher) watch(dir string, changes uint32) (_ *folder, ok bool) {
	id, err := unix.InotifyAddWatch(w.fd, dir, changes|unix.IN_MASK_ADD|unix.IN_ONLYDIR|unix.IN_DONT_FOLLOW)
	watched := w.folders[int32(id)]
	if watched == nil {
		watched = &folder{names: map[string]bool{}, followed: map[string]bool{}, git: map[string]bool{}}
	}
	if err != nil {
		return watched, errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.EACCES) && !worthPolling(dir)
	}
	delete(w.paths, watched.path) // a renamed folder keeps its watch
	w.folders[int32(id)], w.paths[dir], watched.path = watched, true, dir
	return watched, true
}

// worthPolling is false for the unlistable folders that do not change: another
// user's, as /home often is, and our own masks.
func worthPolling(dir string) bool {
	var stat unix.Stat_t
	var disk unix.Statfs_t
	if unix.Lstat(dir, &stat) != nil || int(stat.Uid) != unix.Getuid() || unix.Statfs(dir, &disk) != nil {
		return false
	}
	return disk.Type != unix.TMPFS_MAGIC || disk.Flags&unix.ST_RDONLY == 0
}

// wait blocks until something happens.
func (w *watcher) wait() (n news) {
	timeout := -1
	if w.unwatched || len(w.polled) > 0 {
		timeout = max(int((pollInterval - time.Since(w.lastPoll)).Milliseconds()), 0)
	}
	ready := []unix.PollFd{{Fd: int32(w.fd), Events: unix.POLLIN}, {Fd: int32(w.wakeFD), Events: unix.POLLIN}}
	_, _ = unix.Poll(ready, timeout) // after a signal nothing is ready
	if n.woken = ready[1].Revents != 0; n.woken {
		_, _ = unix.Read(w.wakeFD, w.buffer[:8])
	}
	if timeout == 0 {
		n.missed, n.stale, w.lastPoll = w.unwatched, w.stale(), time.Now()
	}
	w.read(&n)
	return n
}

// readMore adds to the news what happens next, unless patience has run out.
func (w *watcher) readMore(n *news, patience time.Duration) bool {
	if patience <= 0 {
		return false
	}
	_, _ = unix.Ppoll([]unix.PollFd{{Fd: int32(w.fd), Events: unix.POLLIN}}, new(unix.NsecToTimespec(int64(patience))), nil) // as in wait
	w.read(n)
	return true
}

func (w *watcher) read(n *news) {
	size, _ := unix.Read(w.fd, w.buffer) // there may be nothing to read
	for records := w.buffer[:max(size, 0)]; len(records) > 0; {
		number := binary.NativeEndian.Uint32
		id, mask, end := int32(number(records)), number(records[4:]), unix.SizeofInotifyEvent+number(records[12:])
		w.interpret(id, mask, string(bytes.TrimRight(records[unix.SizeofInotifyEvent:end], "\x00")), n)
		records = records[end:]
	}
}

func (w *watcher) interpret(id int32, mask uint32, name string, n *news) {
	switch in := w.folders[id]; {
	case mask&unix.IN_Q_OVERFLOW != 0:
		n.missed = true
	case in == nil:
	case mask&unix.IN_IGNORED != 0:
		delete(w.folders, id)
		delete(w.paths, in.path)
	case mask&unix.IN_ATTRIB != 0:
		n.modes = n.modes || name == ""
	default:
		n.git = n.git || in.git[name]
		n.followed = n.followed || in.followed[name] || in.followed[anyEntry]
		if mask&entryChanges != 0 && (in.names[name] || len(in.at) > 0) {
			n.events = append(n.events, event{
				path: path.Join(in.path, name), at: in.at, named: in.names[name],
				folder: mask&unix.IN_ISDIR != 0, removed: mask&(unix.IN_DELETE|unix.IN_MOVED_FROM) != 0,
			})
		}
	}
}
