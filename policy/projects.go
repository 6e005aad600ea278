package policy

import (
	"errors"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"sandline/policy/folders"
	"sandline/policy/internal/config"
	"sandline/policy/message"
)

// ProjectSearch says where FindProjects looks.
type ProjectSearch struct {
	// Disk is as in Input.
	Disk fs.FS
	Root string
	// Toward, if set, limits the search to the folders on the way to this path.
	Toward string
	// MaxFolders, unless 0, ends the search after so many folders.
	MaxFolders int
}

// FindProjects lists, in order, the folders at or below the root that configure Claude Code. It
// leaves out the folders of dependencies, and follows no symbolic link, so it cannot loop. Skipped
// names whatever else it could not search.
func FindProjects(search ProjectSearch) (projects []string, skipped []error) {
	w := projectWalker{disk: config.NewDisk(search.Disk), toward: search.Toward, limit: int64(search.MaxFolders)}
	w.group.SetLimit(runtime.GOMAXPROCS(0))
	w.visit(search.Root)
	_ = w.group.Wait()
	if w.pastLimit(w.visited.Load()) {
		w.skipped = append(w.skipped, message.New("projects.too-many-folders",
			message.Code("root", search.Root), message.Number("count", search.MaxFolders)).Err())
	}
	slices.Sort(w.projects)
	return w.projects, w.skipped
}

type projectWalker struct {
	disk    config.Disk
	toward  string
	limit   int64
	visited atomic.Int64
	group   errgroup.Group

	mu       sync.Mutex
	projects []string
	skipped  []error
}

func (w *projectWalker) pastLimit(visited int64) bool { return w.limit > 0 && visited > w.limit }

func (w *projectWalker) visit(dir string) {
	if w.pastLimit(w.visited.Add(1)) {
		return
	}
	entries, err := w.disk.ReadDir(dir)
	isProject := false
	for _, entry := range entries {
		name := entry.Name()
		isProject = isProject || name == ".mcp.json" || name == ".sandline.json" || name == ".claude-plugin" || name == ".claude" && w.configures(path.Join(dir, name))
		if !entry.IsDir() || folders.IsForeign(name) {
			continue
		}
		// The worktrees that Claude Code keeps in .claude count only for a path in one of them.
		if child := path.Join(dir, name); w.toward == "" && name != ".claude" || w.toward != "" && config.Within(w.toward, child) {
			if !w.group.TryGo(func() error { w.visit(child); return nil }) {
				w.visit(child)
			}
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if err != nil {
		w.skipped = append(w.skipped, err)
	}
	if isProject {
		w.projects = append(w.projects, dir)
	}
}

// configures counts a folder that cannot be looked into, so that the check gets to say so.
func (w *projectWalker) configures(claudeDir string) bool {
	entries, err := w.disk.ReadDir(claudeDir)
	return errors.Is(err, fs.ErrPermission) || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return slices.Contains([]string{"settings.json", "settings.local.json", "skills", "commands", "agents"}, entry.Name())
	})
}
