package jsontree

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Editor makes a series of changes to one text and gives them back as the fewest edits of the original.
//
// Values are nil, bool, int, float64, string, []string, []any, Fields or a *Node to copy. Nodes that
// name a place are those of the original tree, whatever has been changed since.
type Editor struct {
	text  string
	root  *Node // of text; nil after a change
	edits []Edit
	// queued are the removals and new strings that have yet to be made, see flush.
	queued []queuedChange
}

// NewEditor starts from a text and its tree.
func NewEditor(text string, tree *Tree) *Editor { return &Editor{text: text, root: tree.Root} }

// Text is the text with every change made.
func (e *Editor) Text() string {
	e.flush()
	return e.text
}

// Edits are sorted, do not touch one another, and refer to the original text.
func (e *Editor) Edits() []Edit {
	e.flush()
	return e.edits
}

// Root is the tree of the text as it stands now.
func (e *Editor) Root() *Node {
	if e.flush(); e.root == nil {
		e.root = Parse(e.text).Root
	}
	return e.root
}

// Set gives the key path a value, creating objects on the way.
func (e *Editor) Set(path []string, value any) {
	if strings.TrimSpace(e.Text()) == "" {
		e.apply(Edit{0, len(e.text), "{}" + layoutOf(e.text, e.Root()).newline})
	}
	n := e.Root()
	for len(path) > 0 && n.Get(path[0]) != nil {
		n, path = n.Get(path[0]), path[1:]
	}
	for _, key := range slices.Backward(path) {
		value = Fields{{key, value}}
	}
	if len(path) > 0 && n.Is(Object) {
		e.insert(n, value.(Fields)[0])
	} else {
		e.replace(n, value)
	}
}

// Append adds a value to the list at the key path, unless it is there already. It creates the list
// if need be, and a lone value that stands in the list's place becomes its first item.
func (e *Editor) Append(path []string, value any) {
	switch list := e.Root().Get(path...); {
	case list.Is(Array):
		text := Format(value)
		if !slices.ContainsFunc(list.Children, func(item *Node) bool { return Format(item) == text }) {
			e.insert(list, value)
		}
	case list == nil || list.Is(Null) || list.Is(Missing):
		e.Set(path, []any{value})
	default:
		e.replace(list, []any{list, value})
	}
}

// Insert adds an item to an array, or a Field to an object.
func (e *Editor) Insert(container *Node, entry any) {
	if n := e.locate(container); n != nil {
		e.insert(n, entry)
	}
}

// Replace puts a value in a node's place.
func (e *Editor) Replace(node *Node, value any) {
	if text, isText := value.(string); isText && node.Is(String) {
		e.queued = append(e.queued, queuedChange{node, Quote(text)})
	} else if n := e.locate(node); n != nil {
		e.replace(n, value)
	}
}

// Rename changes a member's key.
func (e *Editor) Rename(member *Node, name string) {
	if n := e.locate(member); n != nil && n.Key != nil {
		e.apply(Edit{n.Key.Start, n.Key.End, Quote(name)})
	}
}

// Remove takes an item or member out of its container, with the comma that goes with it.
func (e *Editor) Remove(node *Node) { e.queued = append(e.queued, queuedChange{node: node}) }

// Splice makes edits given in offsets of the original text, such as problems' repairs. One that
// overlaps an earlier change is left out.
func (e *Editor) Splice(edits ...Edit) {
	e.flush()
	for _, edit := range edits {
		if shift, intact := e.shiftAt(edit.Start, edit.End); intact {
			e.apply(Edit{edit.Start + shift, edit.End + shift, edit.Text})
		}
	}
}

// layoutIn is the layout for what is written inside a container: on one line if its entries are.
func (e *Editor) layoutIn(container *Node) layout {
	for n := container; n != nil; n = n.Parent {
		if len(n.Children) == 0 {
			continue
		}
		if _, first := marginAt(e.text, n.Children[len(n.Children)-1].entryStart()); !first {
			return layout{}
		}
		break
	}
	return layoutOf(e.text, e.Root())
}

func (e *Editor) replace(n *Node, value any) {
	margin, _ := marginAt(e.text, n.Start)
	e.apply(Edit{n.Start, n.End, e.layoutIn(n.Parent).format(value, margin)})
}

func (e *Editor) insert(container *Node, entry any) {
	l := e.layoutIn(container)
	if len(container.Children) == 0 {
		margin, _ := marginAt(e.text, container.Start)
		_, bracket := utf8.DecodeRuneInString(e.text[container.Start:])
		start := container.Start + bracket
		end := len(e.text) - len(strings.TrimLeft(e.text[start:], " \t\r\n"))
		e.apply(Edit{start, end, formatEntries(l, []any{entry}, margin)})
		return
	}
	last := container.Children[len(container.Children)-1]
	margin, _ := marginAt(e.text, last.entryStart())
	separator := ", "
	if l.newline != "" {
		separator = "," + l.newline + margin
	}
	e.apply(Edit{last.End, last.End, separator + l.format(entry, margin)})
}

// locate finds a node of the original tree in the present one, or nil if it has been changed.
func (e *Editor) locate(original *Node) *Node {
	if e.flush(); len(e.edits) == 0 && original.root() == e.root {
		return original
	}
	shift, intact := e.shiftAt(original.Start, min(original.Start+1, original.End))
	if !intact {
		return nil
	}
	n := e.Root().At(original.Start + shift)
	for n != nil && (n.Start != original.Start+shift || n.Kind != original.Kind) {
		n = n.Parent
	}
	return n
}

// shiftAt tells how far a span of the original text has moved, and whether it is still there.
func (e *Editor) shiftAt(start, end int) (shift int, intact bool) {
	for _, edit := range e.edits {
		if edit.End > start {
			return shift, edit.Start >= end
		}
		shift += edit.growth()
	}
	return shift, true
}

// apply makes an edit of the present text, and folds it into the edits of the original.
func (e *Editor) apply(next Edit) {
	if e.text[next.Start:next.End] == next.Text {
		return
	}
	first, before := 0, 0
	for ; first < len(e.edits) && e.edits[first].Start+before+len(e.edits[first].Text) < next.Start; first++ {
		before += e.edits[first].growth()
	}
	last, after, from, to := first, before, next.Start, next.End
	for ; last < len(e.edits) && e.edits[last].Start+after <= next.End; last++ {
		start := e.edits[last].Start + after
		from, to = min(from, start), max(to, start+len(e.edits[last].Text))
		after += e.edits[last].growth()
	}
	merged := Edit{from - before, to - after, e.text[from:next.Start] + next.Text + e.text[next.End:to]}
	e.edits = slices.Replace(e.edits, first, last, merged)
	e.text, e.root = e.text[:next.Start]+next.Text+e.text[next.End:], nil
}

func (e Edit) growth() int { return len(e.Text) - (e.End - e.Start) }
