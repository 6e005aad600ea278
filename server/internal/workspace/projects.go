package workspace

import (
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"sandline/platform"
	"sandline/policy"
	"sandline/policy/message"
)

// These bound the cost of opening a folder such as the whole of a home folder.
const (
	maxSearchedFolders = 100_000
	maxNestedProjects  = 250
)

// A search is what was found in one workspace folder.
type search struct {
	nested  []Folder
	skipped []message.Message
	// first says which projects had settings at the first whole search. It is nil until then.
	first map[Folder]bool
}

// Search looks for the projects nested in the workspace folders. It walks the disk, without
// holding up other calls.
func (w *Workspace) Search() {
	w.mu.Lock()
	folders := slices.Clone(w.folders)
	w.mu.Unlock()

	searched := map[Folder]search{}
	for _, folder := range folders {
		nested, failures := w.find(folder, policy.ProjectSearch{MaxFolders: maxSearchedFolders})
		found := search{nested: nested[:min(len(nested), maxNestedProjects)], skipped: message.Each(failures, message.Of)}
		if len(nested) > maxNestedProjects {
			found.skipped = append(found.skipped, message.New("server.too-many-projects", message.Number("count", maxNestedProjects)))
		}
		searched[folder] = found
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	// What no watch covers, such as a new .env, is looked at again here, but not while the user types.
	if w.touchesAtSearch == w.touches || !maps.EqualFunc(w.searched, searched, sameSearch) {
		w.forgetDisk()
	}
	w.touchesAtSearch = w.touches
	for folder, found := range searched {
		if found.first = w.searched[folder].first; found.first == nil {
			found.first = map[Folder]bool{}
			for _, project := range found.nested {
				found.first[project] = w.root(rootKey{Folder: project}).hasSettings
			}
		}
		searched[folder] = found
	}
	w.searched = searched
	for file := range maps.Keys(w.buffers) {
		w.projectsAbove(file)
	}
	w.checkDisk()
}

func sameSearch(a, b search) bool {
	return slices.Equal(a.nested, b.nested) && len(a.skipped) == len(b.skipped)
}

func (w *Workspace) find(folder Folder, how policy.ProjectSearch) (nested []Folder, skipped []error) {
	how.Disk, how.Root = w.machine.Disk, folder.Real
	dirs, skipped := policy.FindProjects(how)
	home := platform.RealPath(w.machine.Home)
	for _, dir := range dirs {
		if given, _ := folder.spell(dir); dir != folder.Real && dir != home {
			nested = append(nested, Folder{given, dir})
		}
	}
	return nested, skipped
}

// projectsAbove returns the nested projects that hold file, outermost first. It looks at the disk,
// and adds those that the last search did not see.
func (w *Workspace) projectsAbove(file string) []Folder {
	holder, ok := w.folderOf(file)
	if !ok {
		return nil
	}
	located, _ := holder.Locate(file)
	above, _ := w.find(holder, policy.ProjectSearch{Toward: located})
	for _, folder := range above {
		if found := w.searched[holder]; !slices.Contains(found.nested, folder) {
			found.nested = append(slices.Clip(found.nested), folder)
			w.searched[holder] = found
			w.forgetLayout()
		}
	}
	return above
}

// FolderOf returns the innermost workspace folder that holds file.
func (w *Workspace) FolderOf(file string) (holder Folder, ok bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.folderOf(file)
}

func (w *Workspace) folderOf(file string) (holder Folder, ok bool) {
	for _, folder := range w.folders {
		if _, inside := folder.Locate(file); inside && len(folder.Real) > len(holder.Real) {
			holder, ok = folder, true
		}
	}
	return holder, ok
}

// ProjectOf returns the folder whose settings govern a file or folder. In the workspace that is the
// nearest with a settings file, or else the workspace folder. Elsewhere it is the nearest, short of
// home, that has a .claude or a .git.
func (w *Workspace) ProjectOf(file string) (project Folder, ok bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if holder, ok := w.folderOf(file); ok {
		above := w.projectsAbove(file)
		if len(above) > 0 {
			w.forgetDisk()
		}
		for _, folder := range slices.Backward(above) {
			if w.root(rootKey{Folder: folder}).hasSettings {
				return folder, true
			}
		}
		return holder, true
	}
	home := platform.RealPath(w.machine.Home)
	for dir := file; dir != path.Dir(dir) && platform.RealPath(dir) != home; dir = path.Dir(dir) {
		if exists(dir+"/.claude") || exists(dir+"/.git") {
			return NewFolder(dir), true
		}
	}
	return Folder{}, false
}

// Planted reports whether a nested project's settings appeared after the workspace was opened, and
// not through the editor. A sandboxed command could have written them.
func (w *Workspace) Planted(project Folder) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	holder, _ := w.folderOf(project.Real)
	if found := w.searched[holder]; found.first == nil || found.first[project] || holder.Real == project.Real {
		return false
	}
	return slices.ContainsFunc(w.root(rootKey{Folder: project}).saved.OwnSettings(), func(f policy.File) bool {
		return f.Text != "" && !slices.Contains(w.written[platform.RealPath(f.Path)], digest(f.Text))
	})
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

// NameOf is what a project is called: a nested one by its path in the workspace, any other by its folder.
func (w *Workspace) NameOf(project Folder) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return nameOf(project, w.folders)
}

func nameOf(project Folder, folders []Folder) string {
	name := ""
	for _, folder := range folders {
		rest, inside := below(folder.Real, project.Real)
		if len(folders) > 1 || rest == "" {
			rest = path.Join(distinctName(folder, folders), rest)
		}
		if inside && (name == "" || len(rest) < len(name)) {
			name = rest
		}
	}
	if name == "" {
		return path.Base(project.Given)
	}
	return name
}

// distinctName gives as much of the end of a workspace folder's path as tells it from the others.
func distinctName(folder Folder, folders []Folder) string {
	above, name := path.Dir(folder.Given), path.Base(folder.Given)
	for above != path.Dir(above) && slices.ContainsFunc(folders, func(other Folder) bool { return other != folder && strings.HasSuffix(other.Given, "/"+name) }) {
		above, name = path.Dir(above), path.Join(path.Base(above), name)
	}
	return name
}
