// Package workspace knows which projects the editor has open and which files it holds unsaved, and
// turns that into policy snapshots.
package workspace

import (
	"slices"
	"sync"

	"go.lsp.dev/protocol"

	"sandline/policy"
	"sandline/server/internal/diskcache"
)

// A Workspace is safe for concurrent use.
type Workspace struct {
	machine  policy.Input
	encoding protocol.PositionEncodingKind
	changed  func()

	mu                       sync.Mutex
	folders                  []Folder
	searched                 map[Folder]search
	buffers                  map[string]*buffer
	touches, touchesAtSearch int
	written                  authorship

	reading *diskcache.Reading // nil once the disk may have changed
	roots   map[rootKey]*root
	layout  []*root // nil once the disk, the folders or the set of buffers has changed
	view    *View   // nil once anything has changed
}

// New returns an empty Workspace, which calls changed whenever its View goes out of date.
func New(machine policy.Input, encoding protocol.PositionEncodingKind, changed func()) *Workspace {
	return &Workspace{
		machine: machine, encoding: encoding, changed: changed,
		searched: map[Folder]search{}, buffers: map[string]*buffer{}, written: authorship{}, roots: map[rootKey]*root{},
	}
}

// ChangeFolders adds and removes workspace folders. Those not on this machine's disk are left out.
func (w *Workspace) ChangeFolders(added, removed []protocol.WorkspaceFolder) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, folder := range slices.Concat(removed, added) {
		w.folders = slices.DeleteFunc(w.folders, func(f Folder) bool { return f.Given == PathOf(folder.URI) })
	}
	for _, folder := range added {
		if given := PathOf(folder.URI); given != "" {
			w.folders = append(w.folders, NewFolder(given))
		}
	}
	w.forgetDisk()
}

// Reload makes the next View look at the disk again. A project is read anew only if it has changed.
func (w *Workspace) Reload() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.forgetDisk()
}

func (w *Workspace) forgetDisk() {
	w.reading = nil
	w.forgetLayout()
}

func (w *Workspace) forgetLayout() {
	w.layout, w.view = nil, nil
	w.changed()
}

// View returns the present state.
func (w *Workspace) View() *View {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.view == nil {
		w.view = w.viewOf(w.currentLayout())
	}
	return w.view
}

// ViewWith returns a fresh View of the project in folder, which need not be open, and that project.
func (w *Workspace) ViewWith(folder Folder) (*View, *Project) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.forgetDisk()
	view := w.viewOf([]*root{w.root(rootKey{Folder: folder})})
	return view, view.Projects[0]
}

// FirstFolder returns the first workspace folder, or else the one the server started in.
func (w *Workspace) FirstFolder() Folder {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.folders) > 0 {
		return w.folders[0]
	}
	return NewFolder(w.machine.Dir)
}
