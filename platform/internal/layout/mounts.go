//go:build linux

package layout

import (
	"path"
	"slices"
	"strconv"

	"sandline/platform/internal/problem"
)

// Mount changes the access at a path, starting from a read-only root.
type Mount struct {
	Path string
	// Access is what the mount allows, and Above what would be allowed without it.
	Access, Above Access
	Folder        bool
	// Closed marks a masked folder in a writable root. Where init cannot show git an index
	// that skips its files, it must refuse lookups, or git would commit their deletion.
	Closed bool
	// Target is set for a symlink. With ReadOnly it is to be pinned in place;
	// with Masked it is to be made again inside the mask.
	Target string
	Tag    string
	// Shows is what appears on top of a mask.
	Shows string
}

// Narrows reports whether the path would be more open without the mount.
func (m Mount) Narrows() bool {
	return m.Access == Masked && m.Above != Masked || m.Access == ReadOnly && m.Above == ReadWrite
}

// MaskDevice stands in for a hidden file, on a mount that refuses to open devices.
// Programs skip a device where a regular file would make them fail. It is not
// /dev/null, since file watchers would see every write to that as a change.
const MaskDevice = "/dev/full"

// maxArguments keeps within bubblewrap's limit of 9,000.
const maxArguments = 8900

// Mounts lists the mounts, parents first. With pin it adds one for each name
// that must not be renamed, which is needless under the guard.
func (l *Layout) Mounts(pin bool) ([]Mount, error) {
	var mounts []Mount
	l.visit(func(n *node, above, at view) {
		mount := Mount{Path: n.path, Access: at.access(), Above: above.access(), Folder: n.shape == folder, Target: n.target, Tag: n.tag, Shows: n.shows}
		mount.Closed = mount.Folder && at.hidden && above.writable
		pinned := pin && (n.pinned || n.protected) && mount.Above == ReadWrite
		switch n.shape {
		case folder, file:
			if mount.Access != mount.Above || pinned {
				mounts = append(mounts, mount)
			}
		case symlink:
			if pinned {
				mount.Access = ReadOnly
				mounts = append(mounts, mount)
			} else if n.keep && at.hidden {
				mounts = append(mounts, mount)
			}
		}
	})
	return mounts, checkCount(mounts)
}

// checkCount blames the rule with the most mounts, if there are too many.
func checkCount(mounts []Mount) error {
	counts, worst, arguments := map[string]int{}, "", 0
	for _, mount := range mounts {
		if arguments += 3; mount.Access == Masked && mount.Folder {
			arguments++
		}
		if counts[mount.Tag]++; counts[mount.Tag] > counts[worst] {
			worst = mount.Tag
		}
	}
	if arguments <= maxArguments {
		return nil
	}
	return problem.New(problem.Facts{Cause: "too-many-mounts", Path: worst, Detail: strconv.Itoa(counts[worst])})
}

// Absent lists the first missing name on the way to each protected path that
// the command could otherwise create. No mount can cover those.
func (l *Layout) Absent() []Rule {
	var names []Rule
	l.visit(func(n *node, above, _ view) {
		if n.shape == absent && above.access() == ReadWrite && n.leadsToRequired() {
			names = append(names, Rule{Kind: Protected, Path: n.path, Tag: n.tag, NoPlaceholder: !n.leadsToFillable()})
		}
	})
	return names
}

func (n *node) leadsToRequired() bool {
	return n.required || slices.ContainsFunc(n.children, (*node).leadsToRequired)
}

func (n *node) leadsToFillable() bool {
	return n.fillable || slices.ContainsFunc(n.children, (*node).leadsToFillable)
}

// Held maps to its tag each name that only a mount keeps from being rewritten.
func (l *Layout) Held() map[string]string {
	held := map[string]string{}
	l.visit(func(n *node, above, _ view) {
		if above.access() == ReadWrite && (n.leadsToRequired() || n.pinned && n.shape == symlink) {
			held[n.path] = n.tag
		}
	})
	return held
}

// PinnedFolders lists the folders that lead to a denial, and whose mode the command could change.
func (l *Layout) PinnedFolders() []string {
	var folders []string
	l.visit(func(n *node, _, at view) {
		if n.pinned && n.shape == folder && at.access() == ReadWrite {
			folders = append(folders, n.path)
		}
	})
	return folders
}

// Unguarded lists the writable roots that hold nothing to protect, and lie in
// no root that does.
func (l *Layout) Unguarded() []string {
	var roots []string
	l.visit(func(n *node, _, at view) {
		if !l.outermost(n) || at.access() != ReadWrite || at.latent || n.holdsDenial() {
			return
		}
		if inside, _ := l.writeGlobs.follow(n.path); len(inside) == 0 {
			roots = append(roots, n.path)
		}
	})
	return roots
}

// GuardedRoots lists the writable folders with denials inside that the command
// cannot move. If the host moves one, its mount goes along and the denials do not.
func (l *Layout) GuardedRoots() []string {
	var roots []string
	l.visit(func(n *node, _, _ view) {
		holdsDenial := n.writable && n.pinned || l.outermost(n) && (n.holdsDenial() || len(l.Globs.Root.Descend(n.path)) > 0)
		if holdsDenial && n.shape == folder {
			roots = append(roots, n.path)
		}
	})
	return roots
}

func (l *Layout) outermost(n *node) bool {
	return n.writable && (n.path == "/" || !WithinAny(path.Dir(n.path), l.Roots))
}

func (n *node) holdsDenial() bool {
	return slices.ContainsFunc(n.children, func(child *node) bool {
		return child.protected || child.hidden || child.pinned || child.latent || child.holdsDenial()
	})
}
