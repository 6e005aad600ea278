package jsontree

import "strings"

// A Locator finds where the parts of a string value stand in the text that it was read from.
type Locator struct {
	text   string
	parent *Node
	at     int
}

// Locate starts at the beginning of a node of the text.
func Locate(text string, parent *Node) *Locator { return &Locator{text, parent, parent.Start} }

// Next makes a string node for the next part. One that escapes or folded lines have changed
// beyond recognition gets the span of the whole value.
func (l *Locator) Next(part string) *Node {
	n := &Node{Kind: String, Str: part, Start: l.parent.Start, End: l.parent.End, Parent: l.parent}
	if i := strings.Index(l.text[l.at:l.parent.End], part); i >= 0 {
		n.Start, n.End = l.at+i, l.at+i+len(part)
		l.at = n.End
	}
	return n
}

// ParseWithin parses the JSON that a string node holds, with spans in the text around that node.
func ParseWithin(text string, holder *Node) *Tree {
	tree, place := Parse(holder.Str), Locate(text, holder).Next(holder.Str)
	move := func(start, end *int) {
		if text[place.Start:place.End] == holder.Str {
			*start, *end = *start+place.Start, *end+place.Start
		} else {
			*start, *end = place.Start, place.End
		}
	}
	tree.Root.Walk(func(n *Node) {
		if move(&n.Start, &n.End); n.Key != nil {
			move(&n.Key.Start, &n.Key.End)
		}
	})
	for i := range tree.Problems {
		move(&tree.Problems[i].Start, &tree.Problems[i].End)
		tree.Problems[i].Repair = nil
	}
	return tree
}

// Wrap gives an object whose one member, under the name, is a copy of n.
func Wrap(name string, n *Node) *Node {
	member := *n
	member.Key = &Node{Kind: String, Str: name, Start: n.Start, End: n.Start}
	member.Parent = &Node{Kind: Object, Start: n.Start, End: n.End, Children: []*Node{&member}}
	return member.Parent
}
