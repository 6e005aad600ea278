package check

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/message"
)

func (f Fix) safeIf(safe bool) Fix {
	f.Safe = safe
	return f
}

func (f Fix) titled(title message.Message) Fix {
	f.Title = title
	return f
}

// editing gives a fix that changes a file, or the zero Fix if it cannot be made there. Some
// changes are beyond the editor of YAML, which only trying shows.
func editing(file *config.File, fix Fix) Fix {
	if !file.Editable() {
		return Fix{}
	}
	if !file.IsJSON() {
		var draft config.Draft
		if fix.Change(&draft); len(draft.Edits()) == 0 {
			return Fix{}
		}
	}
	return fix
}

// removal takes a value out and, if it is a string in a list, its copies too.
func removal(v config.Value) Fix {
	return editing(v.File, Fix{ID: "remove", Title: message.New("findingfix.remove"), Change: func(d *config.Draft) {
		d.Remove(v)
		for _, item := range v.Parent.Items() {
			if item != v.Node && item.Is(jsontree.String) && item.Str == v.Text() {
				d.Remove(within(v, item))
			}
		}
	}})
}

// takesKeys reports whether keys can be added to a file without losing what it holds.
func takesKeys(f *config.File) bool {
	return f != nil && f.Editable() && (f.Tree.Root.Is(jsontree.Object) || strings.TrimSpace(f.Text) == "")
}

func replacement(v config.Value, value any) Fix {
	title := message.New("findingfix.replace", message.Text("values", shorten(jsontree.Format(value))))
	return editing(v.File, Fix{ID: "replace", Title: title, Change: func(d *config.Draft) { d.Replace(v, value) }})
}

// together gives one fix that makes several changes, or the zero Fix if one of them cannot work.
func together(id string, title message.Message, fixes ...Fix) Fix {
	if slices.ContainsFunc(fixes, func(f Fix) bool { return f.Change == nil }) {
		return Fix{}
	}
	return Fix{ID: id, Title: title, Change: func(d *config.Draft) {
		for _, fix := range fixes {
			fix.Change(d)
		}
	}}
}
