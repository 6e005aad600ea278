//go:build unix

// Package nested finds the names of a [plan.Nested] on the disk.
package nested

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"sandline/platform/internal/glob"
	"sandline/platform/plan"
	"sandline/policy/folders"
)

// Rules is a plan.Nested with the methods that look at the disk.
type Rules struct{ plan.Nested }

// In lists the names that exist in the folder of a partial match, or may.
func (r Rules) In(m plan.Match) (paths []string) {
	for _, name := range r.Names {
		if folder, inner, two := strings.Cut(name, "/"); two && strings.EqualFold(path.Base(m.Path), folder) && MayExist(m.Path+"/"+inner) {
			paths = append(paths, m.Path+"/"+inner)
		}
	}
	return paths
}

// MayExist is also true behind a folder that cannot be searched.
func MayExist(name string) bool {
	_, err := os.Lstat(name)
	return err == nil || errors.Is(err, fs.ErrPermission)
}

// Below lists the names at any depth below a folder. It follows no symlink, except that of a name's
// own first element. It is not whole if some folder could not be listed.
func (r Rules) Below(dir string) (paths []string, whole bool) {
	paths, inner, whole := r.inFolder(dir)
	for _, folder := range inner {
		found, all := r.Below(folder)
		paths, whole = append(paths, found...), whole && all
	}
	return paths, whole
}

// inFolder gives the names that start in one folder, and its folders that may hold more.
func (r Rules) inFolder(dir string) (paths, inner []string, listed bool) {
	entries, err := glob.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if name[0] == '.' {
			if m, found := r.MatchAt(dir, name); found && m.Partial {
				paths = append(paths, r.In(m)...)
			} else if found {
				paths = append(paths, m.Path)
			}
		}
		if entry.IsDir() && !folders.IsForeign(name) {
			inner = append(inner, dir+"/"+name)
		}
	}
	return paths, inner, !errors.Is(err, fs.ErrPermission)
}

// IsListed reports whether a name, or the folder that is its first element, is in a set.
func IsListed(set map[string]bool, name string) bool { return set[name] || set[path.Dir(name)] }

// UnprotectedSet gives Unprotected as a set.
func (r Rules) UnprotectedSet() map[string]bool {
	set := map[string]bool{}
	for _, name := range r.Unprotected {
		set[name] = true
	}
	return set
}
