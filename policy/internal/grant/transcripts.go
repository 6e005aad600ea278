package grant

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
)

// Slug is the name of a folder's entry in "projects". Past longestSlug, Claude Code cuts it short
// and adds a hash.
func Slug(dir string) string {
	var slug strings.Builder
	for _, r := range dir {
		switch {
		case r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9':
			slug.WriteRune(r)
		case r > 0xffff:
			slug.WriteString("--") // it counts UTF-16 units
		default:
			slug.WriteByte('-')
		}
	}
	return slug.String()
}

const longestSlug = 200

// Transcripts names the project's own entries of "projects": those of the start folder and of its
// repository, which holds the automatic memory, whether or not they exist yet; and those of the
// folders and worktrees that a conversation can move to.
func Transcripts(s *config.Settings) []string {
	var names []string
	repo, main := s.Repository, s.Repository.MainRoot
	if repo.GitDir != repo.CommonDir && main == repo.Root { // the worktrees of a bare repository
		main = repo.CommonDir
	}
	for _, dir := range []string{s.Dir, repo.MainRoot, main} {
		if slug := Slug(dir); dir != "" && len(slug) <= longestSlug {
			names = append(names, slug)
		}
	}
	roots := projectRoots(s)
	entries, _ := s.Disk.ReadDir(path.Join(s.ConfigDir, "projects"))
	for _, entry := range entries {
		if isEntryOfAny(s.Disk, roots, entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func projectRoots(s *config.Settings) []string {
	return append([]string{s.Dir, s.Repository.MainRoot}, linkedWorktrees(s)...)
}

func isEntryOfAny(disk config.Disk, roots []string, name string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return root != "" && isEntryOf(disk, root, name) })
}

// isEntryOf reports whether an entry of "projects" is that of root or of a folder in it.
func isEntryOf(disk config.Disk, root, name string) bool {
	slug := Slug(root)
	switch {
	case len(slug) > longestSlug:
		return strings.HasPrefix(name, slug[:longestSlug]+"-")
	case name == slug || strings.HasPrefix(name, slug+"--claude-worktrees-"):
		return true
	case !strings.HasPrefix(name, slug+"-"):
		return false
	}
	// "app/web" and "app-web" have one slug, and a command can create the first.
	return !slices.ContainsFunc(foldersTowards(disk, path.Dir(root), name), func(dir string) bool { return dir != root }) &&
		slices.ContainsFunc(foldersTowards(disk, root, name), func(dir string) bool { return leadsTo(disk, dir, name) })
}

func leadsTo(disk config.Disk, dir, name string) bool {
	return Slug(dir) == name || slices.ContainsFunc(foldersTowards(disk, dir, name), func(inner string) bool { return leadsTo(disk, inner, name) })
}

// foldersTowards lists the folders in dir with whose slug the name starts.
func foldersTowards(disk config.Disk, dir, name string) (found []string) {
	entries, _ := disk.ReadDir(dir)
	for _, entry := range entries {
		if inner := path.Join(dir, entry.Name()); entry.IsDir() && strings.HasPrefix(name+"-", Slug(inner)+"-") {
			found = append(found, inner)
		}
	}
	return found
}

// linkedWorktrees lists the repository's worktrees. Each must point back, since a command can write
// git's record of them.
func linkedWorktrees(s *config.Settings) (roots []string) {
	if s.Repository.CommonDir == "" {
		return nil
	}
	parent := path.Join(s.Repository.CommonDir, "worktrees")
	entries, _ := s.Disk.ReadDir(parent)
	for _, entry := range entries {
		own := path.Join(parent, entry.Name())
		pointer, _ := s.Disk.ReadFile(path.Join(own, "gitdir"))
		file := config.Abs(own, strings.TrimSpace(pointer))
		back, _ := s.Disk.ReadFile(file)
		if target, found := strings.CutPrefix(strings.TrimSpace(back), "gitdir: "); found && config.Abs(path.Dir(file), target) == own {
			roots = append(roots, path.Dir(file))
		}
	}
	return roots
}

// otherTranscripts lists the entries of "projects" that are other projects'.
func otherTranscripts(s *config.Settings) (others []string) {
	dir, own := path.Join(s.ConfigDir, "projects"), Transcripts(s)
	entries, _ := s.Disk.ReadDir(dir)
	for _, entry := range entries {
		if !slices.Contains(own, entry.Name()) {
			others = append(others, path.Join(dir, entry.Name()))
		}
	}
	return others
}

// otherTaskFolders lists the folders in which Claude Code keeps other projects' scratch files and the
// output of their commands. Each costs a mount at every start, so only the newest are given.
func otherTaskFolders(s *config.Settings) (others []string) {
	const most = 200
	if s.TempDir == "" {
		return nil
	}
	entries, _ := s.Disk.ReadDir(s.TempDir)
	entries = slices.DeleteFunc(slices.Clone(entries), func(entry fs.DirEntry) bool { return !entry.IsDir() || entry.Name()[0] != '-' })
	if len(entries) == 0 {
		return nil
	}
	changed, roots := map[string]int64{}, projectRoots(s)
	for _, entry := range entries {
		dir := path.Join(s.TempDir, entry.Name())
		if info, err := entry.Info(); err == nil && !isEntryOfAny(s.Disk, roots, entry.Name()) && !config.Within(s.Dir, dir) {
			others, changed[dir] = append(others, dir), info.ModTime().UnixNano()
		}
	}
	slices.SortStableFunc(others, func(a, b string) int { return cmp.Compare(changed[b], changed[a]) })
	return others[:min(len(others), most)]
}
