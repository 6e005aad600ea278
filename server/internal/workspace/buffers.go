package workspace

import (
	"hash/fnv"
	"os"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"sandline/platform"
	"sandline/policy"
	"sandline/server/internal/document"
)

// maxIdleBuffer is the size up to which a file that no project reads is followed all the same,
// since a hook may come to name it.
const maxIdleBuffer = 1 << 20

// A buffer is one version of an open file. It never changes.
type buffer struct {
	uri uri.URI
	// target is path without its links.
	path, target string
	place        policy.Place
	version      int32
	text         string
	touched      int // orders the buffers of a file that is open under two names
}

func (b *buffer) content() string { return strings.TrimPrefix(b.text, document.ByteOrderMark) }

// Open starts to follow a document.
func (w *Workspace) Open(item protocol.TextDocumentItem) {
	file := PathOf(item.URI)
	if file == "" {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	b := buffer{uri: item.URI, path: file, target: platform.RealPath(file), place: policy.Classify(w.machine, file), version: item.Version, text: item.Text}
	w.projectsAbove(file)
	if len(b.text) <= maxIdleBuffer || b.place.Known || reads(w.currentLayout(), b.target) {
		w.store(b)
		w.forgetLayout()
	}
}

// Edit applies one didChange notification.
func (w *Workspace) Edit(params *protocol.DidChangeTextDocumentParams) {
	w.mu.Lock()
	defer w.mu.Unlock()
	old := w.buffers[PathOf(params.TextDocument.URI)]
	if old == nil {
		return
	}
	b := *old
	b.version, b.text = params.TextDocument.Version, document.Apply(old.text, params.ContentChanges, w.encoding)
	w.store(b)
	if w.layout != nil && !w.view.uses(b.target) && !reads(w.layout, b.target) {
		return
	}
	// An editor also sends a change when it follows the disk, and that text is not the user's.
	if !holds(b.target, b.content()) {
		w.written.add(b.target, b.content())
	}
	w.view = nil
	w.changed()
}

func holds(file, text string) bool {
	info, err := os.Stat(file)
	if size := int64(len(text)); err != nil || !info.Mode().IsRegular() || info.Size() != size && info.Size() != size+int64(len(document.ByteOrderMark)) {
		return false
	}
	data, _ := os.ReadFile(file) // an unreadable file holds nothing
	return strings.TrimPrefix(string(data), document.ByteOrderMark) == text
}

func (w *Workspace) store(b buffer) {
	w.touches++
	b.touched = w.touches
	w.buffers[b.path] = &b
}

// Save notes that the editor has written a document, and does not wait for the watcher to say so.
func (w *Workspace) Save(location uri.URI) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if b := w.buffers[PathOf(location)]; b != nil && reads(w.currentLayout(), b.target) {
		w.written.add(b.target, b.content())
		w.forgetDisk()
	}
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

// authorship holds, by real path, a digest of each of the latest texts that the editor gave a file.
type authorship map[string][]uint64

func (a authorship) add(target, text string) {
	const remembered = 100
	a[target] = append(a[target][max(len(a[target])-remembered, 0):], digest(text))
}

// WillWrite notes that the user has asked for a file to get this text.
func (w *Workspace) WillWrite(file, text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.written.add(platform.RealPath(file), text)
}

// ByUser reports whether the text that a file now has came from the editor. It forgets the texts
// before it, since a return to one of those is a new change.
func (w *Workspace) ByUser(file, text string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	target := platform.RealPath(file)
	i := slices.Index(w.written[target], digest(text))
	if i > 0 {
		w.written[target] = w.written[target][i:]
	}
	return i >= 0
}

func digest(text string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(text))
	return hash.Sum64()
}
