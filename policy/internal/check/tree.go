package check

import (
	"iter"
	"sandline/policy/folders"
	"strings"
)

// projectTree yields the project's files and folders, and whether each is a folder, breadth first.
// It runs on every edit, so it lists no more than so many folders, and none that is not the project's own.
func (p *pass) projectTree(mostFolders int, enters func(name string) bool) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		queue := []string{p.Dir}
		for visited := 0; len(queue) > 0 && visited < mostFolders; visited++ {
			dir := queue[0]
			queue = queue[1:]
			entries, _ := p.Disk.ReadDir(dir)
			for _, entry := range entries {
				name, file := entry.Name(), strings.TrimSuffix(dir, "/")+"/"+entry.Name()
				if folders.IsForeign(name) {
					continue
				}
				if !yield(file, entry.IsDir()) {
					return
				}
				if entry.IsDir() && enters(name) {
					queue = append(queue, file)
				}
			}
		}
	}
}
