package config

import (
	"slices"
	"strings"

	"sandline/policy/internal/jsontree"
)

// Splice replaces bytes of a file's text as it was read. It is how front matter and workflows change.
func (d *Draft) Splice(f *File, start, end int, text string) {
	if !f.Editable() {
		d.refused = true
	}
	d.editor(f).Splice(jsontree.Edit{Start: start, End: end, Text: text})
}

// replaceInYAML keeps the quotes of a string, and adds them where YAML needs them.
func (d *Draft) replaceInYAML(v Value, value any) {
	text, isText := value.(string)
	written := v.File.Text[v.Start:v.End]
	switch {
	case v.Parent.Is(jsontree.String) && (written != v.Str || !isText || strings.ContainsAny(text, "\"'\\#\n") || strings.Contains(text, ": ")):
		d.refused = true // one entry within a longer string, whose quoting we would have to change
	case v.Parent.Is(jsontree.String), isText && written == v.Str && isPlainYAML(text):
		d.Splice(v.File, v.Start, v.End, text)
	default:
		d.Splice(v.File, v.Start, v.End, jsontree.Format(value)) // JSON is YAML
	}
}

func isPlainYAML(text string) bool {
	return text != "" && !strings.ContainsAny(text[:1], "\"'*&!|>%@`-?: ") && !strings.ContainsAny(text, ",[]{}#\n") && !strings.Contains(text+" ", ": ")
}

// removeFromYAML takes out one entry of a list of tools with its separator, or a field or item with its lines.
func (d *Draft) removeFromYAML(v Value) {
	text, n := v.File.Text, v.Node
	if n.Parent.Is(jsontree.String) && text[n.Start:n.End] != n.Str {
		d.refused = true
		return
	}
	if n.Parent.Is(jsontree.String) && strings.TrimSpace(n.Parent.Str) == n.Str && n.Parent.Parent.Is(jsontree.Array) {
		n = n.Parent
	}
	start, end := n.Start, n.End
	if n.Key != nil {
		start = n.Key.Start
	}
	before, after := strings.TrimRight(text[:start], " \t"), strings.TrimLeft(text[end:], " \t")
	lineStart := strings.LastIndexByte(before, '\n') + 1
	rest, _, _ := strings.Cut(after, "\n")
	switch lead := strings.TrimSpace(before[lineStart:]); {
	case strings.HasPrefix(after, ","):
		end = len(text) - len(strings.TrimLeft(after[1:], " \t"))
	case strings.TrimSpace(rest) == "" && (lead == "" || lead == "-" && n.Key == nil):
		start, end = lineStart, min(len(text), len(text)-len(after)+len(rest)+1)
	case lead == "-" && n.Key == nil && !n.Parent.Is(jsontree.String):
		start = lineStart + strings.IndexByte(before[lineStart:], '-') // the comment after it stays
	case strings.HasSuffix(before, ","):
		start = len(before) - 1
	case len(after) < len(text)-end && rest != "" && rest[0] != '#':
		end = len(text) - len(after)
	default:
		start = len(before)
	}
	d.removals = append(d.removals, removal{v.File, start, end})
	d.editor(v.File)
}

type removal struct {
	file       *File
	start, end int
}

// applyRemovals comes last, because the removals of neighbours overlap at their separator.
func (d *Draft) applyRemovals() {
	slices.SortStableFunc(d.removals, func(a, b removal) int { return a.start - b.start })
	for _, f := range d.files {
		done := 0
		for _, r := range d.removals {
			if r.file == f && r.end > done {
				d.Splice(f, max(r.start, done), r.end, "")
				done = r.end
			}
		}
	}
	d.removals = nil
}
