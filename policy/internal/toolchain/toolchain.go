// Package toolchain knows what package managers and build tools need in order to work in a sandbox.
package toolchain

import (
	"iter"
	"path"
	"slices"
	"strings"

	"sandline/policy/folders"
	"sandline/policy/internal/config"
)

// A Toolchain is one row of the table.
type Toolchain struct {
	Name   string
	Caches []Cache
	// Replaces is the toolchain whose marker it shares, and whose downloads it takes over.
	Replaces string

	// A project uses it if it has one of the markers, if its package.json names the manager, or
	// if it has one of withProgram and the tool is installed.
	markers, withProgram []string
	manager              string
	// launchers are the programs that run code from its caches. Of those, fetcher downloads a program
	// and runs it, apart from any project.
	launchers []string
	fetcher   string
	// usual lists where below the home folder it keeps its caches when left to itself.
	usual []string
	// locks, with the user's id after it, is a folder that it needs and that no project can move.
	locks   string
	sources []source
}

// A Cache is a folder that a variable moves.
type Cache struct {
	Variable, Folder string
	// Value is set, in place of Folder, for a variable that the move makes necessary.
	Value string
	// Option is set if the variable holds options, of which this one takes the folder.
	Option string
	// Hides is a file in the home folder that the tool no longer reads once the folder has moved.
	Hides string

	// when, if set, tells whether the project's release of the tool takes this variable.
	when func(*config.Settings) bool
}

// Named finds a toolchain.
func Named(name string) (t Toolchain, found bool) {
	all := All()
	if i := slices.IndexFunc(all, func(t Toolchain) bool { return t.Name == name }); i >= 0 {
		return all[i], true
	}
	return t, false
}

// Names lists the toolchains.
func Names() []string {
	var names []string
	for _, t := range All() {
		names = append(names, t.Name)
	}
	return names
}

// Detect lists the toolchains that the project uses.
func Detect(s *config.Settings) []Toolchain {
	return slices.DeleteFunc(All(), func(t Toolchain) bool { return !t.IsUsed(s) })
}

// Fetching lists the toolchains that download a program for a command line, as npx does.
func Fetching(line string) []Toolchain {
	return slices.DeleteFunc(All(), func(t Toolchain) bool { return !mentions(line, t.fetcher) })
}

// Launches reports whether a command line runs code from the toolchain's caches.
func (t Toolchain) Launches(line string) bool { return mentions(line, t.launchers...) }

func mentions(line string, programs ...string) bool {
	return slices.ContainsFunc(strings.Fields(line), func(word string) bool { return slices.Contains(programs, path.Base(word)) })
}

// CacheHome is the folder that holds the caches which sandline gives to toolchains.
func CacheHome(s *config.Settings) string {
	base, _ := s.Getenv("XDG_CACHE_HOME")
	if !path.IsAbs(base) {
		base = path.Join(s.Home, ".cache")
	}
	return path.Join(base, "sandline-builds")
}

// IsUsed reports whether the project uses the toolchain.
func (t Toolchain) IsUsed(s *config.Settings) bool { return len(t.foldersIn(s)) > 0 }

// CachesIn lists the caches that should move in this project.
func (t Toolchain) CachesIn(s *config.Settings) []Cache {
	return slices.DeleteFunc(slices.Clone(t.Caches), func(c Cache) bool { return c.when != nil && !c.when(s) })
}

// LockFolder gives the folder of the tool's locks, or "" if it needs none.
func (t Toolchain) LockFolder(s *config.Settings) string {
	user, known := strings.CutPrefix(path.Base(s.TempDir), "claude-")
	if t.locks == "" || !known {
		return ""
	}
	base, _ := s.Getenv("XDG_RUNTIME_DIR")
	return path.Join(config.Abs("/tmp", base), t.locks+user)
}

func (t Toolchain) usualCaches(s *config.Settings) (caches []string) {
	for _, usual := range t.usual {
		caches = append(caches, path.Join(s.Disk.Resolve(s.Home), usual))
	}
	return caches
}

// UsualCacheOverlapping gives a toolchain's usual cache that holds a real path or lies in it, or "".
func UsualCacheOverlapping(s *config.Settings, file string) (t Toolchain, cache string) {
	for _, t := range All() {
		for _, cache := range t.usualCaches(s) {
			if config.Within(file, cache) || config.Within(cache, file) {
				return t, cache
			}
		}
	}
	return Toolchain{}, ""
}

// WritesTo reports whether the tool, left to itself, would write to a real path: one of its usual
// caches, something in it or, if the project uses the tool, a missing folder on the way there.
func (t Toolchain) WritesTo(s *config.Settings, file string) bool {
	return slices.ContainsFunc(t.usualCaches(s), func(cache string) bool {
		return config.Within(file, cache) || config.Within(cache, file) && !s.Disk.Exists(file) && t.IsUsed(s)
	})
}

type folder struct {
	path  string
	files map[string]bool
}

func (t Toolchain) foldersIn(s *config.Settings) []string {
	var found []string
	for _, f := range projectFolders(s) {
		if f.hasAny(t.markers) || f.hasAny(t.withProgram) && onPath(s, t.Name) != "" || t.manager != "" && f.pinned(s, t.manager) != "" {
			found = append(found, f.path)
		}
	}
	return found
}

func (f folder) hasAny(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return f.files[name] })
}

type folderList []folder

// projectFolders lists the start folder and those up to two levels below, where a repository of
// several parts keeps them.
func projectFolders(s *config.Settings) folderList {
	const deepest, most = 2, 300
	return config.Derive(s, func(s *config.Settings) folderList {
		found := folderList{{path: s.Dir}}
		for i := 0; i < len(found); i++ {
			dir := found[i].path
			entries, _ := s.Disk.ReadDir(dir)
			found[i].files = map[string]bool{}
			for _, entry := range entries {
				name := entry.Name()
				found[i].files[name] = !entry.IsDir()
				skipped := name[0] == '.' || name == "testdata" || folders.KindOf(name) != folders.Own
				if entry.IsDir() && !skipped && len(found) < most && strings.Count(dir[len(s.Dir):], "/") < deepest {
					found = append(found, folder{path: path.Join(dir, name)})
				}
			}
		}
		return found
	})
}

// ProjectFiles yields the files in the start folder and those near it, where markers are looked for.
func ProjectFiles(s *config.Settings) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, f := range projectFolders(s) {
			for name, isFile := range f.files {
				if isFile && !yield(path.Join(f.path, name)) {
					return
				}
			}
		}
	}
}

// SearchPath lists the folders on PATH.
func SearchPath(s *config.Settings) []string {
	value, _ := s.Getenv("PATH")
	var dirs []string
	for dir := range strings.SplitSeq(value, ":") {
		if path.IsAbs(dir) {
			dirs = append(dirs, path.Clean(dir))
		}
	}
	return dirs
}

// onPath gives the real place of a program, or "".
func onPath(s *config.Settings, program string) string {
	for _, dir := range SearchPath(s) {
		if file := path.Join(dir, program); s.Disk.Exists(file) && !s.Disk.IsDir(file) {
			return s.Disk.Resolve(file)
		}
	}
	return ""
}
