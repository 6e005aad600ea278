package watch

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/fsnotify/fsnotify"
)

// A notifier keeps a system watch on every folder that leads to a path, and
// signals wake when an entry that matters changes in one of them.
type notifier struct {
	wake chan struct{}
	open func() (*fsnotify.Watcher, error)
	// opensEntries is set where watching a folder opens each of its entries, as kqueue does.
	opensEntries bool
	system       *fsnotify.Watcher
	armed        map[string]os.FileInfo
	interest     atomic.Pointer[interest] // nil while arming: everything matters
	reader       sync.WaitGroup
}

func newNotifier() *notifier {
	return &notifier{wake: make(chan struct{}, 1), open: fsnotify.NewWatcher, opensEntries: runtime.GOOS != "linux" && runtime.GOOS != "windows"}
}

// interest says which events matter. Names are kept without their folder and
// in lower case, since bind mounts and case-folding disks report other
// spellings than the one asked for, and a needless hint costs little.
type interest struct {
	names   map[string]bool
	folders map[string]bool // every entry of these matters
}

func (i *interest) covers(path string) bool {
	return i == nil || i.names[strings.ToLower(filepath.Base(path))] || i.folders[filepath.Dir(path)]
}

// arm moves the watches to where paths lead now. It returns false if a change
// could go unreported.
func (n *notifier) arm(paths []string) (complete bool) {
	if !n.connect() {
		return false
	}
	n.interest.Store(nil)
	n.dropReplaced()

	wanted := &interest{names: map[string]bool{}, folders: map[string]bool{}}
	armed := map[string]os.FileInfo{}
	complete = true
	for _, path := range paths {
		// Each folder is watched before the walk looks inside it, so an entry
		// that appears is either found or reported.
		for folder, name := range lookups(path) {
			if _, done := armed[folder]; !done {
				info, reliable := n.add(folder)
				armed[folder], complete = info, complete && reliable
			}
			if name == everyEntry {
				wanted.folders[folder] = true
			} else {
				wanted.names[strings.ToLower(name)] = true
			}
		}
	}
	for folder := range n.armed {
		if _, keep := armed[folder]; !keep {
			_ = n.system.Remove(folder) // Fails only if the watch is gone already.
		}
	}
	n.armed = armed
	n.interest.Store(wanted)
	return complete
}

func (n *notifier) connect() bool {
	if n.system == nil {
		system, err := n.open()
		if err != nil {
			return false
		}
		n.system = system
		n.reader.Go(n.read)
	}
	return true
}

// dropReplaced removes watches that have followed their folder to another name.
func (n *notifier) dropReplaced() {
	for folder, was := range n.armed {
		if now, err := os.Lstat(folder); err != nil || !os.SameFile(was, now) {
			_ = n.system.Remove(folder) // Fails only if the watch is gone already.
		}
	}
}

// add is called even for a folder that looks the same as before: a folder made
// anew can get its old inode number.
//
// Where a watch opens every entry, only dot folders get one, and the rest is polled. A
// watch on the home folder would make macOS ask the user about Desktop and Documents.
func (n *notifier) add(folder string) (info os.FileInfo, reliable bool) {
	if n.opensEntries && !strings.Contains(folder, "/.") {
		return nil, false
	}
	info, _ = os.Lstat(folder) // nil makes dropReplaced start afresh.
	return info, n.system.Add(folder) == nil && !isRemote(folder)
}

// read has a goroutine to itself because fsnotify can hold its lock while it
// waits to deliver an error, which would block arm for ever.
func (n *notifier) read() {
	for {
		select {
		case event, ok := <-n.system.Events:
			if !ok {
				return
			}
			if n.interest.Load().covers(event.Name) {
				signal(n.wake)
			}
		case _, ok := <-n.system.Errors:
			if !ok {
				return
			}
			signal(n.wake) // After an overflow, anything may have changed.
		}
	}
}

func (n *notifier) close() {
	if n.system != nil {
		n.system.Close()
		n.reader.Wait()
	}
}
