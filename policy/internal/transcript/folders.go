package transcript

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
)

// longestSlug is the length past which Claude Code cuts a folder's name, and adds a hash.
const longestSlug = 200

func slug(dir string) string {
	name := grant.Slug(dir)
	return name[:min(len(name), longestSlug)]
}

// Tops gives the folders that make up the project: its checkouts or, outside git, the start folder.
func Tops(s *config.Settings) []string {
	if tops := s.Checkouts(); len(tops) > 0 && s.Repository.Root != s.Home {
		return tops
	}
	return []string{s.Dir}
}

// InProject reports whether a folder lies in one of the tops.
func InProject(tops []string, dir string) bool {
	return slices.ContainsFunc(tops, func(top string) bool { return config.Within(dir, top) })
}

// Folder is where the conversations that started in the start folder are kept.
func Folder(s *config.Settings) string {
	projects, name := path.Join(s.ConfigDir, "projects"), slug(s.Dir)
	if len(name) == longestSlug {
		entries, _ := s.Disk.ReadDir(projects)
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), name) {
				return path.Join(projects, entry.Name())
			}
		}
	}
	return path.Join(projects, name)
}

// folders lists the start folder's own, and then every other.
func (r *reader) folders() []string {
	projects := path.Dir(r.own)
	entries, err := r.settings.Disk.ReadDir(projects)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.tally.Unreadable = append(r.tally.Unreadable, Unreadable{projects, err})
	}
	folders := []string{r.own}
	for _, entry := range entries {
		if folder := path.Join(projects, entry.Name()); folder != r.own && r.settings.Disk.IsDir(folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// isForeign is false for each folder whose name could stand for a part of the project.
func (r *reader) isForeign(folder string) bool {
	name := path.Base(folder)
	return folder != r.own && !slices.ContainsFunc(r.tops, func(top string) bool {
		return strings.HasPrefix(name+"-", slug(top)+"-") || len(slug(top)) == longestSlug && strings.HasPrefix(name, slug(top))
	})
}

// place reports whether a row belongs to the project, as all do from the first that does. Two projects,
// such as a-b and a/b, can share a folder, and a conversation can have moved from one to another.
func (r *reader) place(row *row) bool {
	s, dir := &r.session, row.Dir
	switch {
	case s.dir != "":
		return true
	case InProject(r.tops, dir), r.visits(row):
		s.dir = dir
	case dir != "" && strings.HasPrefix(path.Base(s.folder), slug(dir)) && len(slug(dir)) >= min(len(path.Base(s.folder)), longestSlug):
		s.foreign = true
	case s.folder == r.own && !s.foreign:
		s.dir = r.settings.Dir
	}
	if s.dir != "" && (s.foreign || !InProject(r.tops, s.dir)) {
		s.foreign = false
		r.OnVisit(s.id)
	}
	return s.dir != ""
}
