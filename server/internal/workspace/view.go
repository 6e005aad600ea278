package workspace

import (
	"path"
	"sync"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"sandline/policy"
	"sandline/server/internal/document"
)

// A View is one steady state of the disk and the buffers. It never changes.
type View struct {
	Projects []*Project
	files    map[string]*File
}

// A Project is the settings that apply in one folder.
type Project struct {
	*policy.Snapshot
	Folder   Folder
	findings func() []policy.Finding
}

// Findings are worked out once and shared, so callers must not change them.
func (p *Project) Findings() []policy.Finding { return p.findings() }

// A File is a place that settings are read from, as the editor knows it.
type File struct {
	policy.File
	URI uri.URI
	// Version is nil unless the file is open.
	Version *int32
	Mapper  func() *document.Mapper
}

func newFile(source policy.File, folder Folder, open *buffer, encoding protocol.PositionEncodingKind) *File {
	f, text := &File{File: source}, source.Text
	if open != nil {
		f.URI, f.Version, text = open.uri, &open.version, open.text
	} else if rest, inside := below(folder.Real, source.Path); inside {
		f.URI = URIOf(path.Join(folder.Given, rest))
	} else {
		f.URI = URIOf(source.Path)
	}
	f.Mapper = sync.OnceValue(func() *document.Mapper { return document.NewMapper(text, encoding) })
	return f
}

// Range returns the range of a location in the file.
func (f *File) Range(at policy.Location) protocol.Range { return f.Mapper().Range(at.Start, at.End) }

// File returns the file that the policy knows by path, or nil.
func (v *View) File(path string) *File { return v.files[path] }

// Location converts a policy's location, unless its file does not exist.
func (v *View) Location(at policy.Location) (protocol.Location, bool) {
	file := v.files[at.File]
	if file == nil || !file.Exists {
		return protocol.Location{}, false
	}
	return protocol.Location{URI: file.URI, Range: file.Range(at)}, true
}

// OpenFiles lists the settings files that the editor holds.
func (v *View) OpenFiles() []*File {
	var open []*File
	for _, file := range v.files {
		if file.Version != nil {
			open = append(open, file)
		}
	}
	return open
}

// Find returns the settings file at a URI and the projects that read it, its own first.
func (v *View) Find(location uri.URI) (*File, []*Project) {
	var (
		found   *File
		readers []*Project
	)
	wanted := PathOf(location)
	for _, project := range v.Projects {
		for _, source := range project.Files() {
			file := v.files[source.Path]
			if PathOf(file.URI) != wanted || found != nil && found != file {
				continue
			}
			found = file
			if projectNamedBy(file.Path) == project.Folder.Real {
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
