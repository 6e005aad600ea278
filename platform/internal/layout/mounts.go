//go:build linux

package layout

import (
	"fmt"
	"path"
	"slices"
)

// Mount changes the access at a path, starting from a read-only root.
type Mount struct {
	Path   string
	Access Access
	Folder bool
	// Narrows is set if the path would be more open without the mount.
	Narrows bool
	// Target is set for a symlink. With ReadOnly it is to be pinned in place;
	// with Masked it is to be made again inside the mask.
	Target string
	Tag    string
}

// maxArguments keeps within bubblewrap's limit of 9,000.
const maxArguments = 8900

// Mounts lists the mounts, parents first. With pin it adds one for each name
// that must not be renamed, which is needless under the guard.
func (l *Layout) Mounts(pin bool) ([]Mount, error) {
	var mounts []Mount
	l.visit(func(n *node, above, at Access) {
		mount := Mount{Path: n.path, Access: at, Folder: n.shape == folder, Target: n.target, Tag: n.tag}
		mount.Narrows = at == Masked || at == ReadOnly && above == ReadWrite
		pinned := pin && (n.pinned || n.protected) && above == ReadWrite
		switch n.shape {
		case folder, file:
			if at != above || pinned {
				mounts = append(mounts, mount)
			}
		case symlink:
			if pinned {
				mount.Access = ReadOnly
				mounts = append(mounts, mount)
			} else if n.keep && at == Masked {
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
	return fmt.Errorf("%s covers %d separate paths, more than a sandbox has mounts for; deny their folder instead, or narrow the pattern",
		worst, counts[worst])
}

// Absent lists the first missing name on the way to each protected path that
// the command could otherwise create. No mount can cover those.
func (l *Layout) Absent() []Rule {
	var names []Rule
	l.visit(func(n *node, above, _ Access) {
		if n.shape == absent && above == ReadWrite && n.leadsToProtected() {
			names = append(names, Rule{Kind: Protected, Path: n.path, Tag: n.tag, NoPlaceholder: !n.leadsToFillable()})
		}
	})
	return names
}

func (n *node) leadsToProtected() bool {
	return n.protected || slices.ContainsFunc(n.children, (*node).leadsToProtected)
}

func (n *node) leadsToFillable() bool {
	return n.fillable || slices.ContainsFunc(n.children, (*node).leadsToFillable)
}

// Held maps to its tag each name that only a mount keeps from being rewritten.
func (l *Layout) Held() map[string]string {
	held := map[string]string{}
	l.visit(func(n *node, above, _ Access) {
		if above == ReadWrite && (n.leadsToProtected() || n.pinned && n.shape == symlink) {
			held[n.path] = n.tag
		}
	})
	return held
}

// Unguarded lists the writable roots that hold nothing to protect, and lie in
// no root that does.
func (l *Layout) Unguarded() []string {
	var roots []string
	l.visit(func(n *node, _, at Access) {
		outermost := n.writable && (n.path == "/" || !WithinAny(path.Dir(n.path), l.Roots))
		if !outermost || at != ReadWrite || n.holdsDenial() {
			return
		}
		if inside, _ := l.writeGlobs.follow(n.path); len(inside) == 0 {
			roots = append(roots, n.path)
		}
	})
	return roots
}

func (n *node) holdsDenial() bool {
	return slices.ContainsFunc(n.children, func(child *node) bool {
		return child.protected || child.hidden || child.pinned || child.holdsDenial()
	})
}
