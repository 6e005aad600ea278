//go:build linux

package guard

import (
	"os"
	"path"
	"slices"

	"sandline/platform/internal/glob"
	"sandline/platform/internal/layout"
)

// ReadableBeside lists paths that together hold every file there is now, but that would hold no
// later entry of the frozen folders. Nor do they hold what is hidden directly in those.
func ReadableBeside(l *layout.Layout, frozen []string) []string { return readableIn(l, "/", frozen) }

func readableIn(l *layout.Layout, dir string, frozen []string) (readable []string) {
	entries, _ := os.ReadDir(dir) // what cannot be listed stays closed
	var names []string
	for _, entry := range entries {
		if entry.Type() != os.ModeSymlink {
			names = append(names, path.Join(dir, entry.Name()))
		}
	}
	var ways []string // to frozen folders, even through one that cannot be listed
	for _, name := range frozen {
		for ; name != "/"; name = path.Dir(name) {
			if path.Dir(name) == dir && !slices.Contains(ways, name) {
				ways, readable = append(ways, name), append(readable, readableIn(l, name, frozen)...)
			}
		}
	}
	isFrozen := slices.Contains(frozen, dir)
	return append(readable, slices.DeleteFunc(names, func(name string) bool {
		return slices.Contains(ways, name) || isFrozen && hidesFile(l, name)
	})...)
}

// hidesFile goes by the name, since the host may just have replaced the file under its mask.
func hidesFile(l *layout.Layout, name string) bool {
	if info, err := os.Lstat(name); err == nil && info.IsDir() {
		return false // its mask stays, and may have parts that are reopened
	}
	inside := l.Globs.Root
	for element := range glob.Names(path.Dir(name)) {
		inside = inside.Enter(element)
	}
	rules := slices.Clip(l.Rules)
	for _, index := range inside.Matches(path.Base(name)) {
		match := l.Globs.Rule(glob.Match{Path: name, Index: index}, l.Roots)
		rules = append(rules, layout.Rule{Kind: match.Kind, Path: name})
	}
	return slices.ContainsFunc(rules, func(rule layout.Rule) bool {
		return rule.Path == name && (rule.Kind == layout.Hidden || rule.Kind == layout.Movable)
	})
}
