// Package nested finds the names of a [plan.Nested] on the disk.
package nested

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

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
	entries, err := os.ReadDir(dir)
	whole = !errors.Is(err, fs.ErrPermission)
	for _, entry := range entries {
		name := entry.Name()
		if name[0] == '.' {
			if m, found := r.MatchAt(dir, name); found && m.Partial {
				paths = append(paths, r.In(m)...)
			} else if found {
				paths = append(paths, m.Path)
			}
		}
		if inner := dir + "/" + name; entry.IsDir() && !folders.IsForeign(name) && !slices.Contains(paths, inner) {
			found, all := r.Below(inner)
			paths, whole = append(paths, found...), whole && all
		}
	}
	return paths, whole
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

// Search stands in for the guard. It gives a denial for each name that exists now, and a function
// that tells onNew of those that have appeared since.
func Search(p plan.Nested, onNew func(path string)) (denials []plan.Path, finish func()) {
	r := Rules{p}
	all := func() (paths []string) {
		for _, root := range r.Roots {
			found, _ := r.Below(root)
			paths = append(paths, found...)
		}
		return paths
	}
	before, unprotected := all(), r.UnprotectedSet()
	for _, name := range before {
		if !IsListed(unprotected, name) {
			denials = append(denials, plan.Path{Path: name, Tag: r.Tag, NoPlaceholder: true})
		}
	}
	return denials, func() {
		for _, name := range all() {
			if onNew != nil && !slices.Contains(before, name) {
				onNew(name)
			}
		}
	}
}
