//go:build linux

package linux

import (
	"maps"
	"os"
	"path"
	"slices"

	"sandline/platform/internal/layout"
)

// maxStubs bounds the time that bubblewrap spends on one mask.
const maxStubs = 200

// closeMask gives the arguments that keep the files under a mask from looking deleted.
// A mask with nothing reopened in it just refuses every lookup. Any other must let
// lookups through, so each hidden entry beside the way gets a stub that cannot be
// opened. It is not ok if there are too many.
func closeMask(mask string, inside []layout.Mount) (arguments []string, ok bool) {
	if len(inside) == 0 {
		return []string{"--chmod", "0000", mask}, true
	}
	var reopened []string
	onTheWay := map[string]bool{mask: true}
	for _, mount := range inside {
		if layout.WithinAny(mount.Path, reopened) {
			continue
		}
		reopened = append(reopened, mount.Path)
		for dir := path.Dir(mount.Path); !onTheWay[dir]; dir = path.Dir(dir) {
			onTheWay[dir] = true
		}
	}
	stubs := 0
	var unlistable []string
	for _, dir := range slices.Sorted(maps.Keys(onTheWay)) {
		entries, _ := os.ReadDir(dir) // git outside cannot list it either
		before := stubs
		for _, entry := range entries {
			switch name := path.Join(dir, entry.Name()); {
			case onTheWay[name] || slices.Contains(reopened, name):
				continue
			case entry.IsDir():
				arguments = append(arguments, "--dir", name, "--chmod", "0000", name)
			default:
				arguments = append(arguments, "--ro-bind", layout.MaskDevice, name)
			}
			if stubs++; stubs > maxStubs {
				return nil, false
			}
		}
		if stubs > before {
			unlistable = append(unlistable, "--chmod", "0111", dir) // the names are hidden too
		}
	}
	return append(arguments, unlistable...), true
}
