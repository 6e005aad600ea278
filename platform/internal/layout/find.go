//go:build linux

package layout

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/glob"
)

// entry is what lies at a real path.
type entry struct {
	shape  shape
	target string // of a symlink
}

type shape byte

const (
	absent shape = iota
	folder
	file // or anything else that is neither a folder nor a symlink
	symlink
	unknown // the folder above cannot be searched
)

// finder resolves paths as the kernel would, but remembers the way.
type finder struct {
	seen   map[string]entry
	onLook func(name string)
}

func newFinder(onLook func(name string)) *finder {
	return &finder{seen: map[string]entry{"/": {shape: folder}}, onLook: onLook}
}

// finding is where a path leads.
type finding struct {
	path  string // free of symlinks
	end   ending
	links []string // the symlinks on the way
}

type ending byte

const (
	reached      ending = iota
	missing             // path does not exist yet
	obstructed          // path is a file, or a symlink loop, where a folder was needed
	unsearchable        // path is a folder on the way that cannot be searched
)

const maxLinks = 40 // as in the kernel

func (f *finder) find(name string) (finding, error) {
	found := finding{path: "/"}
	// Most rules share their folder with others. One that has been seen is a real path.
	if slash := strings.LastIndexByte(name, '/'); slash > 0 && f.seen[name[:slash]].shape == folder {
		found.path, name = name[:slash], name[slash:]
	}
	for rest := slices.Collect(glob.Names(name)); len(rest) > 0; {
		next := path.Join(found.path, rest[0])
		rest = rest[1:]
		entry, err := f.look(next)
		switch {
		case err != nil:
			return finding{}, err
		case entry.shape == unknown:
			found.end = unsearchable
			return found, nil
		case entry.shape == absent:
			found.path, found.end = path.Join(next, path.Join(rest...)), missing
			return found, nil
		case entry.shape == file && len(rest) > 0, entry.shape == symlink && len(found.links) == maxLinks:
			found.path, found.end = next, obstructed
			return found, nil
		case entry.shape == symlink:
			found.links = append(found.links, next)
			rest = append(slices.Collect(glob.Names(entry.target)), rest...)
			if path.IsAbs(entry.target) {
				found.path = "/"
			}
		default:
			found.path = next
		}
	}
	return found, nil
}

func (f *finder) look(name string) (entry, error) {
	if known, ok := f.seen[name]; ok {
		return known, nil
	}
	if f.onLook != nil {
		f.onLook(name)
	}
	var result entry
	var stat unix.Stat_t
	err := unix.Lstat(name, &stat)
	for errors.Is(err, unix.EINTR) {
		err = unix.Lstat(name, &stat)
	}
	switch kind := stat.Mode & unix.S_IFMT; {
	case err != nil:
	case kind == unix.S_IFDIR:
		result.shape = folder
	case kind == unix.S_IFLNK:
		result.shape = symlink
		result.target, err = os.Readlink(name)
	default:
		result.shape = file
	}
	switch {
	case errors.Is(err, unix.ENOENT), errors.Is(err, unix.ENOTDIR):
		result = entry{shape: absent}
	case errors.Is(err, fs.ErrPermission):
		result = entry{shape: unknown}
	case err != nil:
		return entry{}, &fs.PathError{Op: "lstat", Path: name, Err: err}
	}
	f.seen[name] = result
	return result, nil
}

// realPaths lists where the rules of one kind lead, if they lead anywhere.
func (f *finder) realPaths(rules []Rule, kind Kind) (paths []string, err error) {
	for _, rule := range rules {
		if rule.Kind != kind {
			continue
		}
		found, err := f.find(rule.Path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", rule, err)
		}
		if found.end == reached {
			paths = append(paths, found.path)
		}
	}
	return paths, nil
}
