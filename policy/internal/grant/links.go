package grant

import (
	"io/fs"
	"path"
	"slices"
	"sync"

	"sandline/policy/internal/config"
)

// linkedFrom gives the places outside the project to which the links directly in a hidden folder of
// the project lead. Large data often lies on another disk, with "data/raw" as a link to it.
func (a *Access) linkedFrom(e Entry) (targets []Entry) {
	s := a.settings
	top := s.Disk.Resolve(s.Top())
	if e.Glob != "" || !config.Within(e.Path, s.Top()) || config.Within(s.Home, top) {
		return nil
	}
	for _, link := range linksIn(s, e.Path) {
		target := s.Disk.Resolve(link)
		needed := slices.ContainsFunc([]string{top, s.Home, s.TempDir}, func(dir string) bool { return config.Within(s.Disk.Resolve(dir), target) })
		if !needed && !config.Within(target, top) && !config.Within(target, s.Disk.Resolve(e.Path)) && holdsData(s.Disk, target) {
			targets = append(targets, Entry{Path: target, Origin: e.Origin})
		}
	}
	return targets
}

// linksIn reads a folder once in a session, since it may hold a million files.
func linksIn(s *config.Settings, dir string) []string {
	const most = 100 // each costs a mount
	type listings struct{ sync.Map }
	known := config.Derive(s.Session(), func(*config.Settings) *listings { return &listings{} })
	if links, found := known.Load(dir); found {
		return links.([]string)
	}
	var links []string
	entries, _ := s.Disk.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type() == fs.ModeSymlink && len(links) < most {
			links = append(links, path.Join(dir, entry.Name()))
		}
	}
	known.Store(dir, links)
	return links
}

// holdsData is false for a device or a program, such as /dev/null or a virtualenv's python.
func holdsData(disk config.Disk, p string) bool {
	info, err := disk.Stat(p)
	return err == nil && (info.IsDir() || info.Mode().IsRegular() && path.Base(path.Dir(p)) != "bin")
}

// hideLinked does for the settings' read denials what neverPaths does for a "never" entry.
func (f *Files) hideLinked() {
	if !f.access.enforced() {
		return
	}
	for _, e := range slices.Clone(f.hidden.entries) {
		if e.Value.Set() && !f.neverRead.covers(f.disk().Resolve(e.Path)) {
			for _, target := range f.access.linkedFrom(e) {
				f.hideElsewhere(target)
			}
		}
	}
}
