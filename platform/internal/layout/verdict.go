//go:build linux

package layout

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/sys/unix"
	"golang.org/x/text/unicode/norm"

	"sandline/platform/internal/glob"
)

// Status is what may be done to a name.
type Status byte

// The statuses of a name.
const (
	Outside Status = iota // in no writable root
	Open
	Pinned // may be made a folder, and nothing else
	Denied
)

// Verdict judges a real path, which need not exist, and gives the tag of the
// rule that limits it.
func (l *Layout) Verdict(name string) (Status, string) {
	nodes, seen := l.descend(name, make([]*node, 0, 16))
	if seen.protected || seen.hidden {
		return Denied, seen.tag
	}
	if !seen.writable && !seen.latent {
		return Outside, ""
	}
	if !seen.writable {
		if _, matched := l.matching.follow(name); matched == nil {
			return Denied, ""
		}
	}
	if _, matched := l.writeGlobs.follow(name); matched != nil {
		return Denied, matched.Tag
	}
	for _, n := range nodes {
		if n.pinned {
			return Pinned, n.tag
		}
	}
	return Open, ""
}

// Hides reports whether a real path lies under a mask.
func (l *Layout) Hides(name string) bool {
	_, seen := l.descend(name, nil)
	return seen.hidden
}

// Disposable reports whether a real path is hidden only because a package came with a file of that
// name, such as .env. Each install removes it and writes it again.
func (l *Layout) Disposable(name string) bool {
	nodes, seen := l.descend(name, nil)
	above, _ := l.Verdict(path.Dir(name))
	return len(nodes) == 1 && nodes[0].hidden && !nodes[0].byName && nodes[0].shape == file && !seen.protected && above == Open &&
		!slices.ContainsFunc(l.Roots, func(root string) bool { return Within(name, root) && !isInstalled(name[len(root):]) })
}

// Reopens reports whether a grant names this very path, and so beats a glob that matches it.
func (l *Layout) Reopens(name string) bool {
	nodes, _ := l.descend(name, nil)
	return slices.ContainsFunc(nodes, func(n *node) bool { return n.reopened })
}

// descend gives the nodes that stand for a path, if it has any, and the view there.
func (l *Layout) descend(name string, scratch []*node) ([]*node, view) {
	nodes, seen := append(scratch, l.top), view{}.enter(l.top)
	for element := range glob.Names(name) {
		if nodes = childrenCalled(nodes[len(nodes):], nodes, element); len(nodes) == 0 {
			break
		}
		for _, n := range nodes {
			seen = seen.enter(n)
		}
	}
	return nodes, seen
}

// RenameProtects reports whether renaming a folder could turn its contents into
// matches of a write denial's glob.
func (l *Layout) RenameProtects(from, to string) (tag string, could bool) {
	before, _ := l.writeGlobs.follow(from)
	after, _ := l.writeGlobs.follow(to)
	if index, found := after.Beyond(before); found {
		return l.writeGlobs.rules[index].Tag, true
	}
	return "", false
}

// follow gives the position inside name, and a rule that matches name or a
// folder above it.
func (g Globs) follow(name string) (inside glob.Position, matched *Rule) {
	inside = g.Root
	for element := range glob.Names(name) {
		if len(inside) == 0 {
			break
		}
		if indexes := inside.Matches(element); len(indexes) > 0 {
			matched = &g.rules[indexes[0]]
		}
		inside = inside.Enter(element)
	}
	return inside, matched
}

// childrenCalled adds to children the nodes that the disk takes name to mean.
func childrenCalled(children, parents []*node, name string) []*node {
	for _, parent := range parents {
		if len(parent.children) == 0 {
			continue
		}
		for _, child := range parent.byFold[fold(name)] {
			if path.Base(child.path) == name || mayFold(parent.path) {
				children = append(children, child)
			}
		}
	}
	return children
}

// fold maps together any two names that some disk takes for the same.
func fold(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
		name = strings.Map(func(r rune) rune {
			if unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
				return -1
			}
			return unicode.ToLower(unicode.ToUpper(r))
		}, norm.NFKD.String(name))
		name = strings.ReplaceAll(name, "ß", "ss")
	}
	return strings.TrimRight(strings.ToLower(name), ". ")
}

// mayFold is false only for a folder known to tell all names apart.
func mayFold(dir string) bool {
	const casefoldFlag = 0x40000000 // FS_CASEFOLD_FL
	fd, err := unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return true
	}
	defer unix.Close(fd)
	var disk unix.Statfs_t
	if unix.Fstatfs(fd, &disk) != nil {
		return true
	}
	switch uint32(disk.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
		flags, err := unix.IoctlGetUint32(fd, unix.FS_IOC_GETFLAGS)
		return err == nil && flags&casefoldFlag != 0
	}
	return true
}
