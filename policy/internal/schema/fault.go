package schema

import (
	"slices"
	"strconv"
	"strings"

	"sandline/policy/internal/jsontree"
	"sandline/policy/message"
)

// Loss is what a fault costs.
type Loss uint8

// The losses, from least to worst.
const (
	unassigned Loss = iota
	// LosesNothing is a slip that Claude Code reads as it was meant.
	LosesNothing
	// LosesEntry skips one item of a list, or one member of a map.
	LosesEntry
	// LosesValue ignores the value of one key.
	LosesValue
	// LosesFile drops the whole file, deny rules included.
	LosesFile
	// StopsStartup keeps Claude Code from starting.
	StopsStartup
)

// Fault is a value that Claude Code does not accept.
type Fault struct {
	Node *jsontree.Node
	// Text is a whole sentence about Node. It never quotes a value, which may be a secret.
	Text message.Message
	Loss Loss
	// Lost is the entry or value that goes: Node, or something around it.
	Lost *jsontree.Node
	// Instead is the JSON that Claude Code reads in Lost's place, if any.
	Instead string
	// Withheld are grants that are off for as long as this denial cannot be read.
	Withheld []*jsontree.Node
	// Replacement is what was plainly meant, in a form that jsontree.Editor takes, or nil.
	Replacement any
}

// String is the Text in English, as a plain clause.
func (f Fault) String() string {
	return strings.TrimSuffix(strings.ReplaceAll(f.Text.String(), "`", ""), ".")
}

func subject(n *jsontree.Node) message.Message {
	if n.Parent == nil {
		return message.New("schema.the-file")
	}
	return message.Quoted(PathOf(n))
}

// PathOf names a node's place: "hooks.Stop[0].hooks".
func PathOf(n *jsontree.Node) string {
	switch {
	case n.Parent == nil:
		return "the file"
	case n.Key == nil:
		at, _ := slices.BinarySearchFunc(n.Parent.Children, n.Start, func(c *jsontree.Node, start int) int { return c.Start - start })
		return PathOf(n.Parent) + "[" + strconv.Itoa(at) + "]"
	case n.Parent.Parent == nil:
		return n.Name()
	}
	return PathOf(n.Parent) + "." + n.Name()
}

// Report is what Claude Code makes of one file's tree.
type Report struct {
	Faults  []Fault
	Unknown []Unknown
	// Kept is the tree as Claude Code holds it: without what faults cost, and with what it reads
	// instead. Untouched parts are the original nodes. If the file is lost, Kept is what it would
	// hold once mended.
	Kept *jsontree.Node
}

// Worst gives the first of the costliest faults, or the zero Fault.
func (r Report) Worst() (worst Fault) {
	for _, fault := range r.Faults {
		if fault.Loss > worst.Loss {
			worst = fault
		}
	}
	return worst
}

// standIn makes a node from JSON text and puts it in the place of another.
func standIn(place *jsontree.Node, json string) *jsontree.Node {
	root := jsontree.Parse(json).Root
	root.Walk(func(n *jsontree.Node) {
		n.Start, n.End = place.Start, place.End
		if n.Key != nil {
			n.Key.Start, n.Key.End = place.Start, place.End
		}
	})
	root.Key, root.Parent = place.Key, place.Parent
	return root
}

// withChildren gives n itself if those are its children already, else a copy that has them.
func withChildren(n *jsontree.Node, children []*jsontree.Node) *jsontree.Node {
	children = slices.DeleteFunc(children, func(child *jsontree.Node) bool { return child == nil })
	if slices.Equal(n.Children, children) {
		return n
	}
	changed := *n
	changed.Children = children
	return &changed
}
