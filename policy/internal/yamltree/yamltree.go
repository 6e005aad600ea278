// Package yamltree reads YAML into the nodes of jsontree, with spans, so that a hook or rule is
// handled alike whichever of the two it is written in.
package yamltree

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"sandline/policy/internal/jsontree"
)

// An Error is why a text is not YAML. Start and End delimit the line, as far as the parser knows it.
type Error struct {
	Cause      string
	Start, End int
}

// Aliases can multiply a short text without bound.
const (
	maxNodes = 100_000
	maxDepth = 200
)

// ErrTooComplex is the refusal of a text that is past the limits, which says nothing of its validity.
var ErrTooComplex = errors.New("too many or too deeply nested values")

func (e *Error) Error() string { return e.Cause }

// Parse reads text[start:end]. Its spans count from the start of text. An empty document is Null.
func Parse(text string, start, end int) (*jsontree.Node, error) {
	c := converter{text: text[:end], lines: lineStarts(text[:end], start)}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text[start:end]), &document); err != nil {
		return nil, c.failure(err)
	}
	if len(document.Content) == 0 {
		return &jsontree.Node{Kind: jsontree.Null, Start: start, End: start}, nil
	}
	root := c.convert(document.Content[0], 0)
	if c.nodes > maxNodes {
		return nil, ErrTooComplex
	}
	return root, nil
}

type converter struct {
	text  string
	lines []int
	nodes int
	// line, column and at remember the last position, so that a long line is walked once.
	line, column, at int
}

// lineStarts counts lines as YAML does.
func lineStarts(text string, start int) []int {
	starts := []int{start}
	for i, r := range text[start:] {
		end := start + i + utf8.RuneLen(r)
		if r == '\n' || r == '\u0085' || r == '\u2028' || r == '\u2029' || r == '\r' && !strings.HasPrefix(text[end:], "\n") {
			starts = append(starts, end)
		}
	}
	return starts
}

func (c *converter) failure(err error) *Error {
	e := &Error{Cause: strings.TrimPrefix(err.Error(), "yaml: "), Start: c.lines[0]}
	if place, cause, found := strings.Cut(e.Cause, ": "); found {
		if line, err := strconv.Atoi(strings.TrimPrefix(place, "line ")); err == nil {
			e.Cause, e.Start = cause, c.offset(line, 1)
		}
	}
	e.End = e.Start + strings.IndexAny(c.text[e.Start:]+"\n", "\r\n")
	return e
}

func (c *converter) offset(line, column int) int {
	if line != c.line || column < c.column {
		c.line, c.column, c.at = line, 1, c.lines[min(max(line, 1), len(c.lines))-1]
	}
	for ; c.column < column && c.at < len(c.text); c.column++ {
		_, size := utf8.DecodeRuneInString(c.text[c.at:])
		c.at += size
	}
	return c.at
}

func (c *converter) convert(y *yaml.Node, depth int) *jsontree.Node {
	start := c.offset(y.Line, y.Column)
	n := &jsontree.Node{Start: start, End: start}
	if c.nodes++; depth > maxDepth {
		c.nodes += maxNodes
	}
	switch {
	case c.nodes > maxNodes:
	case y.Kind == yaml.AliasNode:
		return c.convert(y.Alias, depth+1)
	case y.Kind == yaml.ScalarNode:
		c.scalar(n, y)
	case y.Kind == yaml.SequenceNode:
		n.Kind = jsontree.Array
		for _, item := range y.Content {
			adopt(n, c.convert(item, depth+1))
		}
	default:
		c.mapping(n, y, depth)
	}
	if y.Style&yaml.FlowStyle != 0 {
		n.End += strings.IndexAny(c.text[n.End:], "]}") + 1
	}
	return n
}

func adopt(parent, child *jsontree.Node) {
	child.Parent, parent.Children, parent.End = parent, append(parent.Children, child), max(parent.End, child.End)
}

func (c *converter) mapping(n *jsontree.Node, y *yaml.Node, depth int) {
	n.Kind = jsontree.Object
	for i := 0; i+1 < len(y.Content); i += 2 {
		key, value := c.convert(y.Content[i], depth+1), c.convert(y.Content[i+1], depth+1)
		if y.Content[i].Tag != "!!merge" {
			key.Kind, key.Str, value.Key = jsontree.String, y.Content[i].Value, key
			adopt(n, value)
			continue
		}
		for _, merged := range append([]*jsontree.Node{value}, value.Items()...) {
			for _, member := range merged.Members() {
				if n.Get(member.Name()) == nil {
					adopt(n, member)
				}
			}
		}
	}
}

func (c *converter) scalar(n *jsontree.Node, y *yaml.Node) {
	n.End = c.scalarEnd(n.Start, y)
	switch tag := y.ShortTag(); {
	case tag == "!!null":
		n.Kind = jsontree.Null
	case tag == "!!bool" && y.Decode(&n.Bool) == nil:
		n.Kind = jsontree.Bool
	case (tag == "!!int" || tag == "!!float") && y.Decode(&n.Num) == nil:
		n.Kind = jsontree.Number
	default:
		n.Kind, n.Str = jsontree.String, y.Value
	}
}

// scalarEnd is needed because the library gives only the start of a value.
func (c *converter) scalarEnd(at int, y *yaml.Node) int {
	if y.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		return c.quotedEnd(at + max(0, strings.IndexAny(c.text[at:], `"'`)))
	}
	for word := range strings.FieldsSeq(y.Value) {
		if i := strings.Index(c.text[at:], word); i >= 0 {
			at += i + len(word)
		}
	}
	return at
}

func (c *converter) quotedEnd(opening int) int {
	for at := opening + 1; at < len(c.text); at++ {
		switch quote := c.text[opening]; {
		case quote == '"' && c.text[at] == '\\', quote == '\'' && strings.HasPrefix(c.text[at:], "''"):
			at++
		case c.text[at] == quote:
			return at + 1
		}
	}
	return len(c.text)
}
