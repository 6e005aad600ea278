package assist

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
)

// A gap is the place being typed in.
type gap struct {
	// node is the member or item there. It is made up if nothing has been typed yet.
	node       *jsontree.Node
	isKey      bool
	hasColon   bool
	start, end int
	// before and after are the punctuation that a completion needs around it.
	before, after string
	comma         int
}

func gapAt(f *config.File, offset int) (gap, bool) {
	if at, found := firstKey(f.Text, offset); found {
		return at, true
	}
	n := f.Tree.Root.At(offset)
	var at gap
	switch {
	case n == nil || inComment(f, offset):
		return gap{}, false
	case n.Key != nil && offset <= n.Key.End:
		at = over(n.Key, offset, f.Text)
		at.node, at.isKey = n, true
		at.hasColon = strings.HasPrefix(strings.TrimLeft(f.Text[at.end:], " \t"), ":")
	case !isContainer(n) && n.Parent != nil && offset >= n.Start:
		at = over(n, offset, f.Text)
	case isContainer(n) && offset > n.Start && (offset < n.End || n.Unclosed):
		at = between(n, offset, f.Text)
	default:
		return gap{}, false
	}
	if next := strings.TrimLeft(f.Text[at.end:], " \t\r\n"); strings.HasPrefix(next, `"`) || strings.HasPrefix(next, "{") {
		at.after = ","
	}
	if end := unseparated(f, at); end == at.start {
		at.before = ", "
	} else {
		at.comma = end
	}
	return at, true
}

// firstKey is the gap in a file that holds nothing but the start of a key.
func firstKey(text string, offset int) (gap, bool) {
	typed := strings.TrimSpace(text)
	at := gap{node: &jsontree.Node{Parent: &jsontree.Node{Kind: jsontree.Object}}, isKey: true, start: offset, end: offset, before: "{\n  ", after: "\n}"}
	if typed != "" {
		at.start = strings.Index(text, typed)
		at.end = at.start + len(typed)
	}
	return at, at.start <= offset && offset <= at.end && !strings.ContainsAny(typed, "{}[]:,/ \t\r\n")
}

// unseparated gives the end of the member or item before a new one, or 0 if no comma is missing there.
func unseparated(f *config.File, at gap) int {
	if !at.isKey && at.node.Key != nil {
		return 0
	}
	for _, previous := range slices.Backward(at.node.Parent.Children) {
		if previous == at.node || previous.End > at.start {
			continue
		}
		for i := previous.End; i < at.start; i++ {
			if f.Text[i] == ',' && !inComment(f, i+1) {
				return 0
			}
		}
		if !previous.Is(jsontree.Missing) {
			return previous.End
		}
		break
	}
	return 0
}

func inComment(f *config.File, offset int) bool {
	return slices.ContainsFunc(f.Tree.Problems, func(p jsontree.Problem) bool {
		return p.Cause == jsontree.Comment && p.Start < offset && offset <= p.End
	})
}

// over is the gap that a token fills. A string without its closing quote has swallowed the rest of
// its line, and one whose last quote opens the next string has swallowed a comma: both stay.
func over(token *jsontree.Node, offset int, text string) gap {
	at := gap{node: token, start: token.Start, end: token.End}
	if token.Unclosed || strings.HasPrefix(text[offset:token.End], `, "`) {
		at.end = offset
	}
	return at
}

// between is the gap in the white space of a container.
func between(container *jsontree.Node, offset int, text string) gap {
	at := gap{node: &jsontree.Node{Parent: container}, isKey: container.Is(jsontree.Object), start: offset, end: offset}
	for _, previous := range slices.Backward(container.Children) {
		if previous.End > offset {
			continue
		}
		if strings.Contains(text[previous.End:offset], ",") {
			break
		}
		if previous.Is(jsontree.Missing) && strings.HasSuffix(text[:previous.End], ":") {
			at.node, at.isKey = previous, false
		}
		break
	}
	return at
}
