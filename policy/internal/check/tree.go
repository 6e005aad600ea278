package check

import (
	"strings"

	"sandline/policy/internal/config"
)

// A treeEntry is a file or folder of the project.
type treeEntry struct {
	path  string
	isDir bool
}

// mostFolders keeps the search to the top of a large project, since it runs on every edit.
const mostFolders = 200

// projectTree lists the project breadth first, less what is not its own.
func (p *pass) projectTree() []treeEntry {
	return config.Derive(p.actual, func(s *config.Settings) (all []treeEntry) {
		queue := []string{s.Dir}
		for visited := 0; len(queue) > 0 && visited < mostFolders; visited++ {
			dir := queue[0]
			queue = queue[1:]
			entries, _ := s.Disk.ReadDir(dir)
			for _, entry := range entries {
				if name := entry.Name(); name != ".git" && name != "node_modules" && name != "vendor" && name != ".venv" {
					all = append(all, treeEntry{strings.TrimSuffix(dir, "/") + "/" + name, entry.IsDir()})
					if entry.IsDir() {
						queue = append(queue, all[len(all)-1].path)
					}
				}
			}
		}
		return all
	})
}
