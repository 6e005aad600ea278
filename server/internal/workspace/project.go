package workspace

import (
	"maps"
	"slices"
	"sync"

	"sandline/policy"
)

// A Project is the settings that apply in one folder. It never changes.
type Project struct {
	*policy.Snapshot
	Folder Folder
	// Saved is the project as Claude Code sees it, and Unsaved the files in which this one differs.
	Saved   *Project
	Unsaved []string

	root     *root
	files    func() fileIndex
	findings func() []policy.Finding
}

type fileIndex struct {
	byPath   map[string]policy.File
	byTarget map[string][]policy.File
}

func (r *root) load(unsaved map[string]string) *Project {
	input := r.input
	input.Buffers = unsaved
	snapshot, disk := policy.Load(input), r.disk
	p := &Project{
		Snapshot: snapshot, Folder: r.Folder, Saved: r.saved, Unsaved: slices.Sorted(maps.Keys(unsaved)), root: r,
		findings: sync.OnceValue(snapshot.Findings),
		files: sync.OnceValue(func() fileIndex {
			files := snapshot.Files()
			index := fileIndex{make(map[string]policy.File, len(files)), make(map[string][]policy.File, len(files))}
			for _, file := range files {
				target := disk.RealPath(file.Path)
				index.byPath[file.Path], index.byTarget[target] = file, append(index.byTarget[target], file)
			}
			return index
		}),
	}
	// What is saved is read now, to be compared with the disk later. After an edit, the checks read the files side by side.
	if unsaved == nil {
		p.files()
	}
	return p
}

// Findings are worked out once and shared, so callers must not change them.
func (p *Project) Findings() []policy.Finding { return p.findings() }

// Source returns one of the project's files. It is the zero File if the project does not read that path.
func (p *Project) Source(path string) policy.File { return p.files().byPath[path] }

// IsLoose reports whether the project is one file that is checked alone.
func (p *Project) IsLoose() bool { return p.root.loose != "" }

// OwnSettings lists the settings files that exist in the project's own folder.
func (p *Project) OwnSettings() []policy.File {
	return slices.DeleteFunc(p.SandboxFiles(), func(f policy.File) bool { return !f.Exists || f.Kind != "settings" || !p.owns(f.Path) })
}

func (p *Project) owns(file string) bool {
	return policy.Classify(p.root.input, file).Project == p.Folder.Real
}

func (p *Project) reads(target string) bool { return len(p.files().byTarget[target]) > 0 }
