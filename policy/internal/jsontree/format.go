package jsontree

import (
	"fmt"
	"strconv"
	"strings"
)

// Field is one member of an object to be written.
type Field struct {
	Name  string
	Value any
}

// Fields is an object to be written, in order.
type Fields []Field

// layout is how a text is laid out, so that additions look as if its author typed them.
type layout struct {
	newline string // empty when everything goes on one line
	indent  string
}

func layoutOf(text string, root *Node) layout {
	l := layout{newline: "\n", indent: "  "}
	if i := strings.IndexAny(text, "\r\n"); i >= 0 && text[i] == '\r' {
		l.newline = "\r"
		if strings.HasPrefix(text[i:], "\r\n") {
			l.newline = "\r\n"
		}
	}
	if len(root.Children) > 0 {
		if margin, first := marginAt(text, root.Children[0].entryStart()); first {
			l.indent = margin
		}
	}
	return l
}

// marginAt gives the indentation of the line that holds the offset, and whether only it comes before.
func marginAt(text string, offset int) (margin string, first bool) {
	line := text[strings.LastIndexAny(text[:offset], "\r\n")+1 : offset]
	rest := strings.TrimLeft(line, " \t")
	return line[:len(line)-len(rest)], rest == ""
}

// Format writes a value on one line. It takes what Editor's methods take.
func Format(value any) string { return layout{}.format(value, "") }

// format writes a value whose first line is indented by margin.
func (l layout) format(value any, margin string) string {
	switch v := value.(type) {
	case nil:
		return "null"
	case bool, int:
		return fmt.Sprint(v)
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case string:
		return Quote(v)
	case Field:
		return Quote(v.Name) + ": " + l.format(v.Value, margin)
	case Fields:
		return "{" + formatEntries(l, v, margin) + "}"
	case []string:
		return "[" + formatEntries(l, v, margin) + "]"
	case []any:
		return "[" + formatEntries(l, v, margin) + "]"
	case *Node:
		return l.format(writable(v), margin)
	}
	panic(fmt.Sprintf("jsontree: cannot write a %T", value))
}

func formatEntries[T any](l layout, entries []T, margin string) string {
	lines := make([]string, len(entries))
	for i, entry := range entries {
		lines[i] = l.format(entry, margin+l.indent)
	}
	if l.newline == "" || len(lines) == 0 {
		return strings.Join(lines, ", ")
	}
	lead := l.newline + margin + l.indent
	return lead + strings.Join(lines, ","+lead) + l.newline + margin
}

func writable(n *Node) any {
	switch {
	case n.Is(Object):
		fields := Fields{}
		for _, member := range n.Members() {
			fields = append(fields, Field{member.Name(), member})
		}
		return fields
	case n.Is(Array):
		items := []any{}
		for _, item := range n.Children {
			items = append(items, item)
		}
		return items
	}
	return n.Value()
}
