package watch

import (
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
)

const (
	everyEntry = ""
	maxLinks   = 40 // Linux's own limit; it ends a loop of links.
)

// lookups yields each step that the system takes to open path: a real folder
// and the name looked up in it. The walk follows symbolic links and ends at the
// first missing name. If path names a folder, the last name is everyEntry.
func lookups(path string) iter.Seq2[string, string] {
	return func(yield func(folder, name string) bool) {
		folder, names := split(path, "")
		for links := 0; len(names) > 0; {
			name := names[0]
			names = names[1:]
			if !yield(folder, name) {
				return
			}
			next := filepath.Join(folder, name)
			info, err := os.Lstat(next)
			if err != nil {
				return
			}
			if info.IsDir() {
				folder = next
				continue
			}
			// Windows reports a junction as irregular.
			if links++; links > maxLinks || info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) == 0 {
				return
			}
			target, err := os.Readlink(next)
			if err != nil {
				return
			}
			var through []string
			folder, through = split(target, folder)
			names = append(through, names...)
		}
		yield(folder, everyEntry)
	}
}

// split returns the folder where path starts, which is base for a relative
// path, and the names that follow.
func split(path, base string) (start string, names []string) {
	path = filepath.FromSlash(path)
	volume := filepath.VolumeName(path)
	if filepath.IsAbs(path) {
		base = volume + string(filepath.Separator)
	}
	return base, strings.FieldsFunc(path[len(volume):], func(r rune) bool { return r == filepath.Separator })
}
