package ownfile

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
)

// A Section is where entries go: the top of a file or, in the user's file, one project's part.
type Section struct {
	File *config.File
	// Project is a ProjectKey, or empty for the top.
	Project string
}

func (s Section) path(key string) []string {
	if s.Project == "" {
		return []string{key}
	}
	return []string{"projects", s.Project, key}
}

// editor starts the file if need be.
func (s Section) editor(d *config.Draft) *jsontree.Editor {
	e := d.In(s.File)
	if e.Root().Get("version") == nil {
		e.Set([]string{"version"}, Version)
	}
	return e
}

// Append adds an item to one of the section's lists, unless it is there already.
func (s Section) Append(d *config.Draft, key string, item any) { s.editor(d).Append(s.path(key), item) }

// Entry finds the object in a list whose member has this text, or gives the zero Value.
func (s Section) Entry(key, member, text string) config.Value {
	entries := config.Value{File: s.File, Node: s.File.Tree.Root}.At(s.path(key)...).List()
	if i := slices.IndexFunc(entries, func(v config.Value) bool { return v.Get(member).Text() == text }); i >= 0 {
		return entries[i]
	}
	return config.Value{}
}

// AddGrant adds a target to the "read", "write" or "connect" of a grantee's entry.
func (s Section) AddGrant(d *config.Draft, who, verb, target string) {
	entry := s.Entry("grants", "for", who)
	switch list := entry.At(verb); {
	case entry.Set() && !list.Set():
		d.In(s.File).Insert(entry.Node, jsontree.Field{Name: verb, Value: []string{target}})
	case !list.Is(jsontree.Array):
		s.Append(d, "grants", jsontree.Fields{{Name: "for", Value: who}, {Name: verb, Value: []string{target}}})
	case !slices.ContainsFunc(list.Items(), func(n *jsontree.Node) bool { return n.Text() == target }):
		d.In(s.File).Insert(list.Node, target)
	}
}

// AddIgnore writes an entry into f, creating the file if need be.
func AddIgnore(d *config.Draft, f *config.File, check, value, reason string) {
	entry := jsontree.Fields{{Name: "check", Value: check}}
	if value != "" {
		entry = append(entry, jsontree.Field{Name: "value", Value: value})
	}
	Section{File: f}.Append(d, "ignore", append(entry, jsontree.Field{Name: "reason", Value: reason}))
}

// CanEdit is false for a file that an entry would be lost in, or would damage: one with bad JSON,
// or of a newer format.
func CanEdit(f *config.File) bool {
	version := f.Value("version")
	readable := f.Status == config.Loaded && f.Tree.Root.Is(jsontree.Object) && (!version.Is(jsontree.Number) || version.Num <= Version)
	return f.Editable() && (readable || strings.TrimSpace(f.Text) == "")
}
