package checkpoint

import (
	"maps"
	"slices"
	"time"
)

// A command can have working directories besides the project. Each is a further root of the tree,
// with limits of its own, and the paths in it are absolute.
//
// The store remembers them for as long as a checkpoint may need them, so that all sessions and
// `undo` share one tree. A command's scan leaves those that it was not given as they were.

// remember makes the store's roots include some folders, which the next scans then cover.
func (s *Store) remember(added []string) error {
	const precision = 24 * time.Hour
	before := s.head.Added
	s.head.Added, s.wanted = map[string]time.Time{}, added
	for dir, used := range before {
		if time.Since(used) < s.Limits.Age+precision {
			s.head.Added[dir] = used
		}
	}
	for _, dir := range added {
		if time.Since(s.head.Added[dir]) > precision {
			s.head.Added[dir] = time.Now().UTC()
		}
	}
	if maps.Equal(before, s.head.Added) {
		return nil
	}
	s.current = s.scope(s.head.added())
	return s.saveHead()
}

func (h head) added() []string { return slices.Sorted(maps.Keys(h.Added)) }

// outermost sorts folders, and drops those that lie in another.
func outermost(dirs []string) (outer []string) {
	for _, dir := range slices.Sorted(slices.Values(dirs)) {
		if holderOf(dir, outer) == "" {
			outer = append(outer, dir)
		}
	}
	return outer
}

// holderOf gives the first of the folders in which a path lies, or "".
func holderOf(name string, dirs []string) string {
	for _, dir := range dirs {
		if _, found := below(name, dir); found {
			return dir
		}
	}
	return ""
}

// walkAdded gives the next entries of the added roots. One that fails is left out, and costs the project nothing.
func (sc *scan) walkAdded(oldRoots []entry) (roots []entry, walks []*walk) {
	wanted := slices.Clone(sc.wanted)
	if len(sc.head.Added) > 0 {
		for _, other := range sc.running() { // it may have been abandoned, and then ends with this scan
			wanted = append(wanted, other.Added...)
		}
	}
	for _, name := range outermost(sc.head.added()) {
		old := named(oldRoots, name)
		isWanted := slices.ContainsFunc(wanted, func(dir string) bool { return holderOf(dir, []string{name}) != "" })
		if !isWanted && !sc.recheck {
			roots = append(roots, *old)
		}
		if !isWanted {
			continue
		}
		w := sc.newWalk()
		root, err := w.root(name, old)
		if err != nil || w.isOver() {
			why := map[bool]Reason{false: Unreadable, true: TooMany}[w.isOver()]
			root, w = entry{name: name, stamp: stamp{kind: directory}}, sc.newWalk()
			w.omit(found{path: name, entry: &root}, why)
		}
		roots, walks = append(roots, root), append(walks, w)
	}
	return roots, walks
}
