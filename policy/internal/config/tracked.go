package config

import (
	"iter"
	"path"
	"strings"

	"sandline/policy/gitindex"
)

// Tracked yields the files that git tracks in this checkout, relative to its root.
func (s *Settings) Tracked() iter.Seq[string] {
	return func(yield func(string) bool) {
		if s.Repository.Root == "" {
			return
		}
		index, err := s.Disk.Open(path.Join(s.Repository.GitDir, "index"))
		if err != nil {
			return
		}
		defer index.Close()
		hashSize := 20
		if text, _ := s.Disk.ReadFile(path.Join(s.Repository.CommonDir, "config")); strings.Contains(text, "objectformat = sha256") {
			hashSize = 32
		}
		gitindex.Read(index, hashSize, func(e gitindex.Entry) bool { return yield(e.Name) })
	}
}

// Shared reports whether a settings file comes with the repository, as a local one does once git
// tracks it. Such a file cannot widen the blocks on access outside the working directories.
func (s *Settings) Shared(f *File) bool {
	return f.Scope == Project || f.Scope == Local && Derive(s, findTrackedLocals)[f.Path]
}

type trackedLocals map[string]bool

func findTrackedLocals(s *Settings) trackedLocals {
	found := trackedLocals{}
	for name := range s.Tracked() {
		if strings.HasSuffix(name, "/settings.local.json") {
			found[path.Join(s.Repository.Root, name)] = true
		}
	}
	return found
}
