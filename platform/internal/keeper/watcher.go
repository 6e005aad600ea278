//go:build linux

package keeper

import (
	"bytes"
	"encoding/binary"
	"errors"
	"path"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/glob"
)

// watcher is inotify on the thread's own view of the disk. Unlike fsnotify it
// needs no second thread between an event and the mount that answers it.
type watcher struct {
	fd      int
	folders map[int32]*folder
	blind   bool // some folder could not be watched, so time must stand in for events
	swept   time.Time
	buffer  []byte
}

type folder struct {
	path  string
	names map[string]bool // entries on the way to a rule's path
	at    glob.Position
}

type event struct {
	path            string
	at              glob.Position // in the folder that holds it
	named           bool
	folder, removed bool
}

const blindInterval = 2 * time.Second

func newWatcher() *watcher {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	return &watcher{fd: fd, blind: err != nil, folders: map[int32]*folder{}, buffer: make([]byte, 16<<10)}
}

func (w *watcher) watchName(name string) {
	watched := w.watch(path.Dir(name))
	if watched.names == nil {
		watched.names = map[string]bool{}
	}
	watched.names[path.Base(name)] = true
}

// watchGlobs adds to what a folder is watched for: symlinks may lead to it twice.
func (w *watcher) watchGlobs(dir string, at glob.Position) {
	watched := w.watch(dir)
	if _, isNew := at.Beyond(watched.at); isNew {
		watched.at = slices.Concat(watched.at, at)
	}
}

func (w *watcher) watch(dir string) *folder {
	const changes = unix.IN_CREATE | unix.IN_MOVED_TO | unix.IN_DELETE | unix.IN_MOVED_FROM
	id, err := unix.InotifyAddWatch(w.fd, dir, changes|unix.IN_ONLYDIR|unix.IN_DONT_FOLLOW)
	if err != nil {
		gone := errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR)
		// Another user's unlistable folder, as /home often is, is not worth polling for.
		var stat unix.Stat_t
		foreign := errors.Is(err, unix.EACCES) && (unix.Lstat(dir, &stat) != nil || int(stat.Uid) != unix.Getuid())
		w.blind = w.blind || !gone && !foreign
		return &folder{}
	}
	watched := w.folders[int32(id)]
	if watched == nil {
		watched = &folder{}
		w.folders[int32(id)] = watched
	}
	watched.path = dir // a renamed folder keeps its watch
	return watched
}

// wait blocks until something happens. If complete is false, anything may have.
func (w *watcher) wait() (events []event, complete bool) {
	timeout := -1
	if w.blind {
		timeout = max(int((blindInterval - time.Since(w.swept)).Milliseconds()), 0)
	}
	_, _ = unix.Poll([]unix.PollFd{{Fd: int32(w.fd), Events: unix.POLLIN}}, timeout)
	size, _ := unix.Read(w.fd, w.buffer) // after a timeout or a signal there is nothing to read
	if complete = timeout != 0; !complete {
		w.swept = time.Now()
	}
	for records := w.buffer[:max(size, 0)]; len(records) > 0; {
		number := binary.NativeEndian.Uint32
		id, mask, end := int32(number(records)), number(records[4:]), unix.SizeofInotifyEvent+number(records[12:])
		name := string(bytes.TrimRight(records[unix.SizeofInotifyEvent:end], "\x00"))
		records = records[end:]
		switch in := w.folders[id]; {
		case mask&unix.IN_Q_OVERFLOW != 0:
			complete = false
		case mask&unix.IN_IGNORED != 0:
			delete(w.folders, id)
		case in != nil && (in.names[name] || len(in.at) > 0):
			events = append(events, event{
				path: path.Join(in.path, name), at: in.at, named: in.names[name],
				folder: mask&unix.IN_ISDIR != 0, removed: mask&(unix.IN_DELETE|unix.IN_MOVED_FROM) != 0,
			})
		}
	}
	return events, complete
}
