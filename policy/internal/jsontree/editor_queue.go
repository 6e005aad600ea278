package jsontree

import (
	"cmp"
	"slices"
	"strings"
)

// A queuedChange gives a string another text or, with none, removes a node.
type queuedChange struct {
	node *Node
	text string
}

// flush makes the queued changes in one pass. One by one, each would parse the whole text again, and
// tidying a list of thousands would take minutes.
func (e *Editor) flush() {
	queued := e.queued
	if e.queued = nil; len(queued) == 0 {
		return
	}
	var edits []Edit
	removed, containers := map[*Node]bool{}, map[*Node]bool{}
	for _, change := range queued {
		switch n := e.locate(change.node); {
		case n == nil:
		case change.text == "" && n.Parent != nil:
			if _, changed := removed[n]; !changed {
				removed[n], containers[n.Parent] = true, true
			}
		case change.text != "" && change.text != e.text[n.Start:n.End]:
			if _, changed := removed[n]; !changed {
				removed[n], edits = false, append(edits, Edit{n.Start, n.End, change.text})
			}
		}
	}
	for container := range containers {
		edits = append(edits, e.removals(container.Children, removed)...)
	}
	slices.SortFunc(edits, func(a, b Edit) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	e.applyAll(edits)
}

// removals gives one edit for each run of removed siblings.
func (e *Editor) removals(siblings []*Node, removed map[*Node]bool) (edits []Edit) {
	for first := 0; first < len(siblings); first++ {
		end := first
		for end < len(siblings) && removed[siblings[end]] {
			end++
		}
		switch {
		case end == first:
		case end < len(siblings):
			edits = append(edits, Edit{siblings[first].entryStart(), siblings[end].entryStart(), ""})
		case first > 0:
			edits = append(edits, Edit{siblings[first-1].End, siblings[end-1].End, ""})
		default:
			before := strings.TrimRight(e.text[:siblings[0].entryStart()], " \t\r\n")
			after := strings.TrimLeft(e.text[siblings[end-1].End:], " \t\r\n,")
			edits = append(edits, Edit{len(before), len(e.text) - len(after), ""})
		}
		first = end
	}
	return edits
}

// applyAll makes sorted edits of the present text, less those that lie inside an earlier one.
func (e *Editor) applyAll(sorted []Edit) {
	var edits []Edit
	for _, edit := range sorted {
		switch last := len(edits) - 1; {
		case last < 0 || edit.Start > edits[last].End:
			edits = append(edits, edit)
		case edit.Start == edits[last].End:
			edits[last].End, edits[last].Text = edit.End, edits[last].Text+edit.Text
		}
	}
	if len(e.edits) > 0 || len(edits) == 0 {
		for _, edit := range slices.Backward(edits) {
			e.apply(edit)
		}
		return
	}
	var text strings.Builder
	at := 0
	for _, edit := range edits {
		text.WriteString(e.text[at:edit.Start])
		text.WriteString(edit.Text)
		at = edit.End
	}
	e.text, e.root, e.edits = text.String()+e.text[at:], nil, edits
}

func (n *Node) root() *Node {
	for n.Parent != nil {
		n = n.Parent
	}
	return n
}
