package grant

import (
	"strings"

	"sandline/policy/internal/config"
)

// pathSet finds the entries that cover a path without looking at the others.
type pathSet struct {
	// foldCase is set where disks usually ignore case.
	foldCase bool
	entries  []Entry
	plain    map[string]int
	globs    map[string][]indexedGlob
}

type indexedGlob struct {
	entry    int
	literal  string
	elements []string
}

// A match is an entry together with the path it matched: the one asked about, or a folder above.
type match struct {
	Entry
	at string
}

func (m match) found() bool { return m.at != "" }

func (a *Access) newSet() *pathSet {
	return &pathSet{foldCase: !a.linux(), plain: map[string]int{}, globs: map[string][]indexedGlob{}}
}

func (s *pathSet) key(p string) string {
	if s.foldCase {
		return strings.ToLower(p)
	}
	return p
}

// add files the entry under its own path and under the real one, if links lead elsewhere.
func (s *pathSet) add(e Entry, real string) {
	if _, known := s.plain[s.key(e.Path)]; known && e.Glob == "" {
		return
	}
	s.entries = append(s.entries, e)
	s.index(e.Path)
	if real != e.Path {
		s.index(real)
	}
}

func (s *pathSet) index(base string) {
	last, base := len(s.entries)-1, s.key(base)
	if glob := s.key(s.entries[last].Glob); glob != "" {
		s.globs[base] = append(s.globs[base], indexedGlob{last, longestLiteral(glob), strings.Split(glob, "/")})
	} else if _, known := s.plain[base]; !known {
		s.plain[base] = last
	}
}

// narrowest finds the entry that matches closest to the path.
func (s *pathSet) narrowest(p string) (best match) {
	if len(s.entries) == 0 {
		return best
	}
	p = s.key(p)
	for dir := range config.Upward(p) {
		if i, found := s.plain[dir]; found && len(dir) > len(best.at) {
			best = match{s.entries[i], dir}
		}
		rest := strings.TrimPrefix(p[len(dir):], "/")
		for _, glob := range s.globs[dir] {
			if rest == "" || !strings.Contains(rest, glob.literal) {
				continue
			}
			names := strings.Split(rest, "/")
			if depth := s.entries[glob.entry].depthIn(glob.elements, names); depth > 0 {
				if at := p[:len(p)-len(rest)] + strings.Join(names[:depth], "/"); len(at) > len(best.at) {
					best = match{s.entries[glob.entry], at}
				}
			}
		}
	}
	return best
}

func (s *pathSet) covers(p string) bool { return s.narrowest(p).found() }

// reachesInto reports whether some entry starts at or below the folder.
func (s *pathSet) reachesInto(dir string) bool {
	for _, e := range s.entries {
		if config.Within(s.key(e.Path), s.key(dir)) {
			return true
		}
	}
	return false
}
