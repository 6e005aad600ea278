package schema

import (
	"slices"
	"strings"

	"sandline/policy/internal/jsontree"
)

// meant guesses the value behind a mistake, where there is only one reasonable guess.
func (t *Type) meant(n *jsontree.Node) any {
	written := jsontree.Parse(strings.ToLower(n.Text()))
	switch {
	case n.Is(jsontree.Null):
	case t.Kind == Bool || t.Kind == Number:
		if len(written.Problems) == 0 && t.admits(written.Root) {
			return written.Root.Value()
		}
	case t == &disable && n.Bool:
		return "disable"
	case t.Kind == String && t.Enum != nil:
		if name := Closest(n.Text(), slices.Values(t.Enum)); name != "" {
			return name
		}
	case t.Kind == String && (n.Is(jsontree.Number) || n.Is(jsontree.Bool)):
		return jsontree.Format(n)
	case t.Kind == List && n.Is(t.Elem.For(n).jsonKind()):
		return []any{n}
	case (t == &statusLine || t == &helperCommand) && n.Is(jsontree.String):
		return jsontree.Fields{{Name: "type", Value: "command"}, {Name: "command", Value: n}}
	case t == &sandboxBlock && n.Is(jsontree.Bool):
		return jsontree.Fields{{Name: "enabled", Value: n}}
	}
	return nil
}
