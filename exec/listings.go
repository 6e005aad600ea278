package exec

import (
	"io/fs"
	"sync"
)

// listings passes the folders that were read along with the settings on to the first
// sandbox, which would read them again. For a later sandbox they would be stale.
type listings struct {
	mu      sync.Mutex
	folders map[string][]fs.DirEntry
	taken   bool
}

func (l *listings) add(dir string, entries []fs.DirEntry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.taken {
		return
	}
	if l.folders == nil {
		l.folders = map[string][]fs.DirEntry{}
	}
	l.folders[dir] = entries
}

func (l *listings) take() map[string][]fs.DirEntry {
	l.mu.Lock()
	defer l.mu.Unlock()
	folders := l.folders
	l.folders, l.taken = nil, true
	return folders
}
