//go:build linux

package guard

import (
	"path"
	"slices"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/layout"
	"sandline/platform/internal/nested"
)

// nestedNames judges a package's settings by name when a call touches them, so no start has to search for them.
type nestedNames struct {
	nested.Rules
	made map[string]bool // by this sandbox or an earlier one
}

// maxMadeNames bounds what the host has to remember.
const maxMadeNames = 10_000

func (n nestedNames) protects(name string) bool { return !nested.IsListed(n.made, name) }

// judgeNested narrows the status of an open place.
func (c *call) judgeNested(p *place) {
	n := c.Vet.nested
	if p.status == layout.Denied {
		c.excuseInstall(p)
		return
	}
	if p.status != layout.Open {
		return
	}
	m, found := n.Match(p.real)
	if !found {
		return
	}
	number, _ := modernise(c.number, c.args)
	closed := number != unix.SYS_UNLINKAT && (path.Dir(m.Dir) == n.Worktrees && c.callersCheckout() == nil || len(n.made) >= maxMadeNames)
	switch {
	case m.Partial && (closed || slices.ContainsFunc(n.In(m), n.protects)):
		p.status, p.tag = layout.Pinned, n.Tag
	case !m.Partial && (closed || n.protects(m.Path) && nested.MayExist(m.Path)):
		p.status, p.tag = layout.Denied, n.Tag
	}
}

// noteNested hears of each open place that is about to be made or written.
func (c *call) noteNested(p place, needs need) {
	m, found := c.Vet.nested.Match(p.real)
	if !found {
		return
	}
	number, _ := modernise(c.number, c.args)
	if m.Partial && number == unix.SYS_MKDIRAT || needs == needPresent && (number != unix.SYS_OPENAT || p.kind() == 0) {
		return
	}
	// The host hears again of a file, which the user may have accepted meanwhile.
	if m.Path == p.real || !c.Vet.nested.made[m.Path] {
		c.Vet.addMade(m.Path)
	}
}

func (v *Vet) addMade(name string) {
	v.nested.made[name] = true
	v.host.NewSettings(name)
}

// moveNested pins a folder that holds protected names. Any others in it are new where it goes.
func (c *call) moveNested(from *place, to place) {
	n := c.Vet.nested
	leaves, enters := n.Covers(from.real), n.Covers(to.real)
	if from.status != layout.Open || to.status != layout.Open || !leaves && !enters || from.kind() != unix.S_IFDIR {
		return
	}
	names, whole := n.Below(from.real)
	if !whole || leaves && slices.ContainsFunc(names, n.protects) || len(names) > 0 && len(n.made)+len(names) > maxMadeNames {
		from.status, from.tag = layout.Pinned, n.Tag
		return
	}
	for _, name := range names {
		// If a name exists there, the folder is not empty, and the rename will fail.
		if moved := to.real + name[len(from.real):]; enters && !nested.MayExist(moved) {
			c.Vet.addMade(moved)
		}
	}
}

// leadsToNested reports whether a folder holds a protected name, at any depth.
func (c *call) leadsToNested(dir string) bool {
	n := c.Vet.nested
	if !n.Covers(dir) {
		return false
	}
	names, _ := n.Below(dir)
	return slices.ContainsFunc(names, n.protects)
}
