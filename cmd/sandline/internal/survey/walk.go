package survey

import (
	"os"
	"path"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// findProjects lists, in order, the folders at or below root that hold settings. It follows no
// symbolic link, so it cannot loop.
func findProjects(root string, skipped func(error)) []string {
	w := walker{skipped: skipped}
	w.group.SetLimit(runtime.GOMAXPROCS(0))
	w.visit(root)
	_ = w.group.Wait()
	slices.Sort(w.projects)
	return w.projects
}

type walker struct {
	group    errgroup.Group
	mu       sync.Mutex
	projects []string
	skipped  func(error)
}

func (w *walker) visit(dir string) {
	entries, err := os.ReadDir(dir)
	isProject := false
	for _, entry := range entries {
		name := entry.Name()
		child := path.Join(dir, name)
		switch {
		case name == ".mcp.json":
			isProject = true
		case name == ".claude":
			isProject = isProject || mayExist(child+"/settings.json") || mayExist(child+"/settings.local.json")
		case entry.IsDir() && !holdsDependencies(name):
			if !w.group.TryGo(func() error { w.visit(child); return nil }) {
				w.visit(child)
			}
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if err != nil {
		w.skipped(err)
	}
	if isProject {
		w.projects = append(w.projects, dir)
	}
}

// mayExist counts a file that cannot be looked at, so that the check gets to say so.
func mayExist(file string) bool {
	_, err := os.Lstat(file)
	return err == nil || os.IsPermission(err)
}

func isSettingsName(name string) bool {
	return name == "settings.json" || name == "settings.local.json"
}

func holdsDependencies(name string) bool {
	switch name {
	case "node_modules", "bower_components", "vendor", "site-packages", "__pycache__", "Pods",
		".git", ".hg", ".svn", ".venv", "venv", ".tox", ".yarn", ".pnpm-store", ".gradle", ".terraform", ".cache":
		return true
	}
	return false
}
