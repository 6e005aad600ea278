//go:build linux

package keeper

import (
	"os"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/layout"
	"sandline/platform/internal/realfile"
)

// showAll mounts fake data over the masks that have some. It comes after every mask, so that a copy
// of the source takes along the masks inside it. A mask whose source is missing or hidden stays bare.
func (k *Keeper) showAll(now *layout.Layout) error {
	for _, shown := range k.masks {
		if shown.Shows == "" || now.Hides(shown.Shows) {
			continue
		}
		if !sameFile(shown.Path, shown.Shows) {
			_ = cover(shown.Path, copyOf(shown.Shows))
		}
		for _, inner := range k.masks { // one that was made after the copy
			if layout.Within(inner.Path, shown.Shows) {
				if err := cover(shown.Path+inner.Path[len(shown.Shows):], mask); err != nil {
					return lost("lost-uncovered", inner.Path, inner.Tag, err.Error())
				}
			}
		}
	}
	return nil
}

// copyOf prepares a read-only copy of source. The command may have put a symlink on the way to it.
func copyOf(source string) func(target) (int, error) {
	return func(target) (int, error) {
		fd, err := realfile.Open(source, unix.O_PATH, 0)
		if err != nil {
			return noMount, err
		}
		defer fd.Close()
		return readOnlyCopy(int(fd.Fd()), "")
	}
}

func sameFile(a, b string) bool {
	first, errA := os.Lstat(a)
	second, errB := os.Lstat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
