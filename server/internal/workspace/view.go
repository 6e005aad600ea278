package workspace

import (
	"path"
	"slices"
	"sync"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"sandline/platform"
	"sandline/policy"
	"sandline/policy/message"
	"sandline/server/internal/document"
)

// A View is one steady state of the disk and the buffers. It never changes.
type View struct {
	Projects []*Project

	folders  []Folder
	skipped  map[Folder][]message.Message
	open     map[string]*buffer // by real path
	encoding protocol.PositionEncodingKind
	files    sync.Map // the Files made so far, by path
}

func (w *Workspace) viewOf(layout []*root) *View {
	v := &View{
		folders: slices.Clone(w.folders), skipped: map[Folder][]message.Message{},
		open: make(map[string]*buffer, len(w.buffers)), encoding: w.encoding,
	}
	for folder, found := range w.searched {
		v.skipped[folder] = found.skipped
	}
	for _, b := range w.buffers {
		if other := v.open[b.target]; other == nil || other.touched < b.touched {
			v.open[b.target] = b
		}
	}
	for _, r := range layout {
		v.Projects = append(v.Projects, r.project(v.open))
	}
	return v
}

// NameOf is what a project is called.
func (v *View) NameOf(p *Project) string { return nameOf(p.Folder, v.folders) }

// Skipped says where the search for projects nested in this one could not look.
func (v *View) Skipped(p *Project) []message.Message { return v.skipped[p.Folder] }

// Host returns the project that governs p's folder. That is p itself, unless p is a nested folder
// that has only servers or skills, or a loose file in a project.
func (v *View) Host(p *Project) *Project {
	if v.governs(p) {
		return p
	}
	host := p
	for _, outer := range v.Projects {
		if _, inside := below(outer.Folder.Real, p.Folder.Real); inside && v.governs(outer) && (host == p || len(outer.Folder.Real) > len(host.Folder.Real)) {
			host = outer
		}
	}
	return host
}

// Governor returns the project whose settings apply to a file, and the file's path by way of that
// project's real one. Unlike Workspace.ProjectOf, it does not look for new projects.
func (v *View) Governor(file string) (governor *Project, located string) {
	for _, p := range v.Projects {
		rest, inside := below(p.Folder.Given, file)
		if !inside {
			rest, inside = below(p.Folder.Real, file)
		}
		if inside && v.governs(p) && (governor == nil || len(p.Folder.Real) > len(governor.Folder.Real)) {
			governor, located = p, path.Join(p.Folder.Real, rest)
		}
	}
	return governor, located
}

func (v *View) governs(p *Project) bool {
	return !p.IsLoose() && (p.root.hasSettings || slices.Contains(v.folders, p.Folder))
}

// Inherits reports whether p is no workspace folder, and reads file from outside its own folder.
func (v *View) Inherits(p *Project, file string) bool {
	_, own := below(p.Folder.Real, file)
	return !own && len(v.Projects) > 1 && !slices.Contains(v.folders, p.Folder)
}

// Findings returns a project's findings. One that has a host answers only for its own files.
func (v *View) Findings(p *Project) []policy.Finding {
	if v.Host(p) == p {
		return p.Findings()
	}
	return slices.DeleteFunc(slices.Clone(p.Findings()), func(f policy.Finding) bool {
		_, own := below(p.Folder.Real, f.Location.File)
		return !own || !p.Source(f.Location.File).Exists
	})
}

// A File is a file that some project reads, as the editor knows it.
type File struct {
	policy.File
	URI uri.URI
	// Version is nil unless the file is open.
	Version *int32
	Mapper  func() *document.Mapper
}

// Range returns the range of a location in the file.
func (f *File) Range(at policy.Location) protocol.Range { return f.Mapper().Range(at.Start, at.End) }

// File returns the file that the policy knows by path, or nil.
func (v *View) File(path string) *File {
	if known, found := v.files.Load(path); found {
		return known.(*File)
	}
	for _, p := range v.Projects {
		if source, found := p.files().byPath[path]; found {
			known, _ := v.files.LoadOrStore(path, v.newFile(p, source))
			return known.(*File)
		}
	}
	return nil
}

func (v *View) newFile(p *Project, source policy.File) *File {
	f, text := &File{File: source}, source.Text
	if b := v.open[p.root.disk.RealPath(source.Path)]; b != nil {
		f.URI, f.Version, text = b.uri, &b.version, b.text
	} else {
		f.URI = URIOf(v.spell(p, source.Path))
	}
	f.Mapper = sync.OnceValue(func() *document.Mapper { return document.NewMapper(text, v.encoding) })
	return f
}

func (v *View) spell(p *Project, file string) string {
	for _, folder := range append([]Folder{p.Folder}, v.folders...) {
		if given, inside := folder.spell(file); inside {
			return given
		}
	}
	return file
}

// Location converts a policy's location, unless its file does not exist.
func (v *View) Location(at policy.Location) (protocol.Location, bool) {
	file := v.File(at.File)
	if file == nil || !file.Exists {
		return protocol.Location{}, false
	}
	return protocol.Location{URI: file.URI, Range: file.Range(at)}, true
}

// OpenFiles gives the version of each open file that some project reads.
func (v *View) OpenFiles() map[uri.URI]int32 {
	open := map[uri.URI]int32{}
	for target, b := range v.open {
		if v.uses(target) {
			open[b.uri] = b.version
		}
	}
	return open
}

func (v *View) uses(target string) bool {
	return v != nil && slices.ContainsFunc(v.Projects, func(p *Project) bool { return p.reads(target) })
}

// Find returns the file at a URI and the projects that read it, its own first.
func (v *View) Find(location uri.URI) (found *File, readers []*Project) {
	wanted := PathOf(location)
	if wanted == "" {
		return nil, nil
	}
	target := platform.RealPath(wanted)
	for _, project := range v.Projects {
		for _, source := range project.files().byTarget[target] {
			file := v.File(source.Path)
			if PathOf(file.URI) != wanted || found != nil && found != file {
				continue
			}
			found = file
			if project.owns(file.Path) {
				readers = append([]*Project{project}, readers...)
			} else {
				readers = append(readers, project)
			}
		}
	}
	return found, readers
}

// Watched lists the paths whose change makes the View out of date.
func (v *View) Watched() []string {
	var paths []string
	for _, project := range v.Projects {
		paths = append(paths, project.Watched()...)
		if project.Folder.Given != project.Folder.Real {
			paths = append(paths, project.Folder.Given+"/.claude/settings.json") // The link may be pointed elsewhere.
		}
	}
	return paths
}
