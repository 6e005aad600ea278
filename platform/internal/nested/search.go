//go:build unix

package nested

import (
	"maps"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"sandline/platform/plan"
)

// Search stands in for the guard. It gives a denial for each name that exists now, and a function
// that tells onNew of those that have appeared since.
func Search(p plan.Nested, onNew func(path string)) (denials []plan.Path, finish func()) {
	s := &search{Rules: Rules{p}, folders: map[string]listing{}}
	before, unprotected := s.run(), s.UnprotectedSet()
	for _, name := range before {
		if !IsListed(unprotected, name) {
			denials = append(denials, plan.Path{Path: name, Tag: p.Tag, NoPlaceholder: true})
		}
	}
	return denials, func() {
		for _, name := range s.run() {
			if onNew != nil && !slices.Contains(before, name) {
				onNew(name)
			}
		}
	}
}

// search reads again only the folders that have changed.
type search struct {
	Rules
	mutex   sync.Mutex
	folders map[string]listing
	found   map[string]bool
}

type listing struct {
	inode   uint64
	changed unix.Timespec // which no program can set back
	inner   []string
}

func (s *search) run() []string {
	var readers errgroup.Group
	readers.SetLimit(min(runtime.GOMAXPROCS(0), 8))
	s.found = map[string]bool{}
	for _, root := range s.Roots {
		s.visit(root, &readers)
	}
	_ = readers.Wait()
	return slices.Sorted(maps.Keys(s.found))
}

func (s *search) visit(dir string, readers *errgroup.Group) {
	var stat unix.Stat_t
	if unix.Lstat(dir, &stat) != nil {
		return
	}
	s.mutex.Lock()
	known := s.folders[dir]
	s.mutex.Unlock()
	inner := known.inner
	if known.inode != stat.Ino || known.changed != stat.Ctim {
		var paths []string
		paths, inner, _ = s.inFolder(dir)
		s.mutex.Lock()
		// A name of two elements can appear without a change to the folder in which it starts.
		if !slices.ContainsFunc(inner, s.isPartial) && len(paths) == 0 {
			s.folders[dir] = listing{stat.Ino, stat.Ctim, inner}
		}
		for _, name := range paths {
			s.found[name] = true
		}
		s.mutex.Unlock()
	}
	for _, folder := range inner {
		if !readers.TryGo(func() error { s.visit(folder, readers); return nil }) {
			s.visit(folder, readers)
		}
	}
}

func (s *search) isPartial(dir string) bool {
	m, found := s.Match(dir)
	return found && m.Partial
}
