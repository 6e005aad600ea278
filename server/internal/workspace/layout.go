package workspace

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"go.lsp.dev/protocol"

	"sandline/policy"
	"sandline/server/internal/document"
)

// A layout says which projects there are and which files each reads. Finding
// that out takes the disk, so it is kept from one keystroke to the next.
type layout struct {
	roots   []*root
	targets map[string]string // the real path behind each buffer's path
}

type root struct {
	folder  Folder
	input   policy.Input
	saved   *policy.Snapshot
	targets map[string]string // the real path behind each settings file's path

	last        *Project
	lastBuffers map[string]string
}

func (w *Workspace) currentLayout() *layout {
	if w.layout == nil {
		w.layout = w.findLayout(w.folders)
	}
	return w.layout
}

// findLayout makes a project of each folder, and of whatever the open files need besides.
func (w *Workspace) findLayout(folders []Folder) *layout {
	l := &layout{targets: map[string]string{}}
	for _, folder := range folders {
		l.roots = append(l.roots, w.loadRoot(NewFolder(folder.Given), ""))
	}
	// Short paths first, so that an outer project claims the files it shares with an inner one.
	files := slices.SortedFunc(maps.Keys(w.buffers), func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	for _, file := range files {
		target := RealPath(file)
		l.targets[file] = target
		if l.reads(target) {
			continue
		}
		if r := w.loadRoot(NewFolder(cmp.Or(projectNamedBy(file), w.machine.Home)), ""); r.reads(target) {
			l.roots = append(l.roots, r)
		} else if namedLikeManaged(file) {
			l.roots = append(l.roots, w.loadRoot(NewFolder(path.Dir(file)), target))
		}
	}
	return l
}

// loadRoot reads a folder's settings, or only managedDraft: a managed file that is not installed.
func (w *Workspace) loadRoot(folder Folder, managedDraft string) *root {
	r := &root{folder: folder, input: w.machine, targets: map[string]string{}}
	r.input.Dir = folder.Real
	if managedDraft != "" {
		r.input.LooseFile, r.input.LooseScope = managedDraft, "managed"
	}
	r.saved = policy.Load(r.input)
	for _, file := range r.saved.Files() {
		r.targets[file.Path] = RealPath(file.Path)
	}
	return r
}

func (l *layout) reads(target string) bool {
	return slices.ContainsFunc(l.roots, func(r *root) bool { return r.reads(target) })
}

func (r *root) reads(target string) bool {
	return slices.Contains(slices.Collect(maps.Values(r.targets)), target)
}

func (l *layout) view(buffers []*buffer, encoding protocol.PositionEncodingKind) *View {
	slices.SortFunc(buffers, func(a, b *buffer) int { return a.touched - b.touched })
	open := map[string]*buffer{}
	for _, b := range buffers {
		open[l.targets[b.path]] = b
	}
	v := &View{files: map[string]*File{}}
	for _, r := range l.roots {
		project := r.project(open)
		v.Projects = append(v.Projects, project)
		for _, source := range project.Files() {
			if v.files[source.Path] == nil {
				v.files[source.Path] = newFile(source, r.folder, open[r.targets[source.Path]], encoding)
			}
		}
	}
	return v
}

// project lays the open buffers over the saved settings. While none of its own
// changes, a project keeps its snapshot and findings.
func (r *root) project(open map[string]*buffer) *Project {
	unsaved := map[string]string{}
	for _, file := range r.saved.Files() {
		if b := open[r.targets[file.Path]]; b != nil && (!file.Exists || b.text != file.Text) {
			// The editor will save it in the same encoding, which Claude Code may be unable to read.
			unsaved[file.Path] = string(file.Encode(strings.TrimPrefix(b.text, document.ByteOrderMark)))
		}
	}
	if r.last == nil || !maps.Equal(unsaved, r.lastBuffers) {
		snapshot := r.saved
		if len(unsaved) > 0 {
			input := r.input
			input.Buffers = unsaved
			snapshot = policy.Load(input)
		}
		r.last = &Project{Snapshot: snapshot, Folder: r.folder, findings: sync.OnceValue(snapshot.Findings)}
		r.lastBuffers = unsaved
	}
	return r.last
}
