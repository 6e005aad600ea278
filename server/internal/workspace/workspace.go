// Package workspace knows which projects the editor has open and which settings
// files it holds unsaved, and turns that into policy snapshots.
package workspace

import (
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"sync"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"sandline/policy"
	"sandline/server/internal/document"
)

// A buffer is one version of an open settings file. It never changes.
type buffer struct {
	uri     uri.URI
	path    string
	version int32
	text    string
	touched int // orders the buffers of a file that is open under two names
}

// A Workspace is safe for concurrent use.
type Workspace struct {
	machine  policy.Input
	encoding protocol.PositionEncodingKind
	changed  func()

	mu      sync.Mutex
	folders []Folder
	buffers map[string]*buffer
	touches int
	layout  *layout // nil once the disk, the folders or the set of buffers has changed
	view    *View   // nil once anything has changed
}

// New returns an empty Workspace, which calls changed whenever its View goes out of date.
func New(machine policy.Input, encoding protocol.PositionEncodingKind, changed func()) *Workspace {
	return &Workspace{machine: machine, encoding: encoding, changed: changed, buffers: map[string]*buffer{}}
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
	w.forgetLayout()
}

// Open starts to follow a document, unless it is no settings file.
func (w *Workspace) Open(item protocol.TextDocumentItem) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if file := PathOf(item.URI); file != "" && w.isSettings(file) {
		w.store(buffer{uri: item.URI, path: file, version: item.Version, text: item.Text})
		w.forgetLayout()
	}
}

// isSettings also knows a file by the link that leads to it, as from a dotfiles repository.
func (w *Workspace) isSettings(file string) bool {
	if projectNamedBy(file) != "" || namedLikeManaged(file) {
		return true
	}
	target := RealPath(file)
	known := w.currentLayout()
	return known.reads(target) || len(known.roots) == 0 && w.loadRoot(NewFolder(w.machine.Home), "").reads(target)
}

// Edit applies one didChange notification.
func (w *Workspace) Edit(params *protocol.DidChangeTextDocumentParams) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if old := w.buffers[PathOf(params.TextDocument.URI)]; old != nil {
		text := document.Apply(old.text, params.ContentChanges, w.encoding)
		w.store(buffer{uri: old.uri, path: old.path, version: params.TextDocument.Version, text: text})
		w.view = nil
		w.changed()
	}
}

func (w *Workspace) store(b buffer) {
	w.touches++
	b.touched = w.touches
	w.buffers[b.path] = &b
}

// Close hands a document back to the disk.
func (w *Workspace) Close(location uri.URI) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if file := PathOf(location); w.buffers[file] != nil {
		delete(w.buffers, file)
		w.forgetLayout()
	}
}

// Reload makes the next View read the disk afresh.
func (w *Workspace) Reload() {
	w.mu.Lock()
	defer w.mu.Unlock()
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
		w.view = w.currentLayout().view(slices.Collect(maps.Values(w.buffers)), w.encoding)
	}
	return w.view
}

// ViewWith returns a fresh View, and its project for folder, which need not be open.
func (w *Workspace) ViewWith(folder Folder) (*View, *Project) {
	w.mu.Lock()
	defer w.mu.Unlock()
	view := w.findLayout([]Folder{folder}).view(slices.Collect(maps.Values(w.buffers)), w.encoding)
	return view, view.Projects[0]
}

// FolderOf returns the innermost workspace folder that holds file.
func (w *Workspace) FolderOf(file string) (holder Folder, ok bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, folder := range w.folders {
		if _, inside := folder.Locate(file); inside && len(folder.Real) > len(holder.Real) {
			holder, ok = folder, true
		}
	}
	return holder, ok
}

// ProjectOf returns the folder whose settings govern file: its workspace folder,
// or else the nearest folder short of home that has a .claude or a .git.
func (w *Workspace) ProjectOf(file string) (Folder, error) {
	if folder, ok := w.FolderOf(file); ok {
		return folder, nil
	}
	home := RealPath(w.machine.Home)
	for dir := file; dir != path.Dir(dir) && RealPath(dir) != home; dir = path.Dir(dir) {
		if exists(dir+"/.claude") || exists(dir+"/.git") {
			return NewFolder(dir), nil
		}
	}
	return Folder{}, fmt.Errorf("%s is in no workspace folder or project", file)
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

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}
