//go:build linux

package layout

import (
	"cmp"
	"fmt"
	"path"
	"slices"
)

// Layout is the rules as they fall on the disk at one moment. It never changes.
type Layout struct {
	// Rules are those it was built from, and the real path of each denial that
	// led through a symlink, which the sandbox may be unable to see.
	Rules []Rule
	// Globs are the denials that may gain matches.
	Globs Globs
	// Roots are the writable paths.
	Roots []string

	top        *node
	writeGlobs Globs
	matching   Globs
}

// node is a real name that some rule mentions or passes through.
type node struct {
	entry
	path     string
	children []*node
	byFold   map[string][]*node // the children, by folded name

	writable, reopened, hidden, protected, latent bool

	pinned bool // on the way to a denial, so it must stay what it is
	keep   bool // a symlink on the way to a grant
	// required is set if the run must stop once this name cannot be protected.
	required bool
	// fillable is set if some rule that protects this name allows a placeholder.
	fillable bool
	// byName is set if some rule hides it other than as a Movable match.
	byName bool
	tag    string
	shows  string
}

// Build lays expanded rules over the disk. If onLook is set, it hears of each
// name before that is examined, so that a watcher can miss no change.
func Build(rules []Rule, onLook func(name string)) (*Layout, error) {
	b := builder{finder: newFinder(onLook)}
	b.Layout = &Layout{Rules: slices.Clip(rules), top: &node{path: "/", entry: entry{shape: folder}}}
	b.nodes = map[string]*node{"/": b.top}
	var writeRules, matchingRules []Rule
	for _, rule := range rules {
		if rule.Kind == Writable {
			b.Roots = append(b.Roots, rule.Path)
		} else if rule.Kind == Excused {
			b.excused = append(b.excused, rule.Path)
		} else if rule.Kind == Protected && rule.Glob != "" {
			writeRules = append(writeRules, rule)
		} else if rule.Kind == Matching {
			matchingRules = append(matchingRules, rule)
		}
	}
	for _, rule := range rules {
		if err := b.add(rule); err != nil {
			return nil, fmt.Errorf("%s: %w", rule, err)
		}
	}
	var err error
	if b.writeGlobs, err = compile(writeRules, b.finder); err != nil {
		return nil, err
	}
	if b.matching, err = compile(matchingRules, b.finder); err != nil {
		return nil, err
	}
	b.Globs, err = compile(searched(rules), b.finder)
	return b.Layout, err
}

type builder struct {
	*Layout
	finder  *finder
	excused []string
	nodes   map[string]*node // by path
}

func (b builder) add(rule Rule) error {
	switch rule.Kind {
	case Protected, Hidden, Movable, Added:
		return b.deny(rule)
	case Link:
		// The folders above it must be seen first, or their nodes would pass for absent.
		if _, err := b.finder.find(path.Dir(rule.Path)); err != nil {
			return err
		}
		if _, err := b.finder.look(rule.Path); err != nil {
			return err
		}
		b.node(rule.Path).keep = true
	case Writable, Reopened, Latent:
		if _, err := b.finder.find(rule.Path); err != nil {
			return err
		}
		granted := b.node(rule.Path)
		granted.writable = granted.writable || rule.Kind == Writable
		granted.reopened = granted.reopened || rule.Kind == Reopened
		granted.latent = granted.latent || rule.Kind == Latent
	}
	return nil
}

func (b builder) deny(rule Rule) error {
	found, err := b.finder.find(rule.Path)
	if err != nil {
		return err
	}
	nothingThere := found.end == missing || found.end == obstructed
	hides := rule.Hides()
	if nothingThere && hides || rule.Kind == Protected && WithinAny(found.path, b.excused) {
		return nil
	}
	if rule.Glob != "" {
		if rule.Kind == Protected {
			b.pinWay(found, found.path, rule.Tag)
		}
		return nil
	}
	if rule.Kind != Movable {
		b.pinWay(found, path.Dir(found.path), rule.Tag)
	}
	if b.private(found.path) {
		return nil
	}
	denied := b.node(found.path)
	if !denied.protected {
		denied.tag = rule.Tag
	}
	denied.protected = denied.protected || !hides
	denied.required = denied.required || rule.Kind == Protected
	denied.fillable = denied.fillable || rule.Kind == Protected && !rule.NoPlaceholder
	denied.hidden = denied.hidden || hides
	denied.byName = denied.byName || rule.Kind == Hidden
	denied.shows = cmp.Or(denied.shows, rule.Shows)
	if len(found.links) > 0 {
		rule.Path = found.path
		b.Rules = append(b.Rules, rule)
	}
	return nil
}

// pinWay pins last, the symlinks that led there, and all the folders above them.
func (b builder) pinWay(found finding, last, tag string) {
	for _, name := range append(found.links, last) {
		for ; name != "/" && !b.private(name); name = path.Dir(name) {
			pinned := b.node(name)
			if pinned.pinned {
				break
			}
			if pinned.pinned = true; pinned.tag == "" {
				pinned.tag = tag
			}
		}
	}
}

// PrivateDirs lists the folders of which a sandbox has its own.
func PrivateDirs() []string { return []string{"/dev", "/proc"} }

// private reports whether the host's file of this name is absent from the sandbox.
func (l *Layout) private(name string) bool {
	shared := func(root string) bool { return root != "/" && Within(name, root) }
	return WithinAny(name, PrivateDirs()) && !slices.ContainsFunc(l.Roots, shared)
}

// node finds or adds the node for a real path.
func (b builder) node(name string) *node {
	if known := b.nodes[name]; known != nil {
		return known
	}
	parent, key := b.node(path.Dir(name)), fold(path.Base(name))
	child := &node{path: name, entry: b.finder.seen[name]}
	if parent.byFold == nil {
		parent.byFold = map[string][]*node{}
	}
	parent.children, parent.byFold[key] = append(parent.children, child), append(parent.byFold[key], child)
	b.nodes[name] = child
	return child
}

// view gathers what the nodes on a path say of its end.
type view struct {
	writable, protected, hidden, latent bool
	tag                                 string
}

func (v view) enter(n *node) view {
	if n.latent {
		v.latent, v.writable, v.protected = true, false, false
	}
	if !v.protected && (n.protected || n.hidden) {
		v.tag = n.tag
	}
	v.writable = v.writable || n.writable
	v.protected = v.protected || n.protected
	v.hidden = !n.reopened && (n.hidden || v.hidden && !n.writable)
	return v
}

// Access is what a mount allows.
type Access byte

// The kinds of access.
const (
	ReadOnly Access = iota
	ReadWrite
	Masked
)

func (v view) access() Access {
	switch {
	case v.hidden:
		return Masked
	case (v.writable || v.latent) && !v.protected:
		return ReadWrite
	default:
		return ReadOnly
	}
}

// visit calls each for every node, parents first, with the view above it and at it.
func (l *Layout) visit(each func(n *node, above, at view)) {
	var descend func(*node, view)
	descend = func(n *node, above view) {
		at := above.enter(n)
		each(n, above, at)
		if n.shape == folder {
			for _, child := range n.children {
				descend(child, at)
			}
		}
	}
	descend(l.top, view{})
}
