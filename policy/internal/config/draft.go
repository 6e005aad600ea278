package config

import (
	"maps"
	"strings"

	"sandline/policy/internal/jsontree"
)

// Draft collects changes to settings files, present or absent. The zero Draft is ready to use.
// Values are those that jsontree.Editor takes.
type Draft struct {
	files   []*File
	editors map[*File]*jsontree.Editor
	// removals are those from YAML. refused is set once a change could not be made.
	removals []removal
	refused  bool
}

// FileEdit is what a draft does to one file.
type FileEdit struct {
	File  *File
	Edits []jsontree.Edit
	// Text is the file's text afterwards.
	Text string
}

// In gives the editor of a JSON file, for changes that the methods below do not cover.
func (d *Draft) In(f *File) *jsontree.Editor {
	if !f.IsJSON() || !f.Editable() {
		d.refused = true
		return jsontree.NewEditor("{}", jsontree.Parse("{}"))
	}
	return d.editor(f)
}

func (d *Draft) editor(f *File) *jsontree.Editor {
	if d.editors[f] == nil {
		if d.editors == nil {
			d.editors = map[*File]*jsontree.Editor{}
		}
		d.files = append(d.files, f)
		d.editors[f] = jsontree.NewEditor(f.Text, f.Tree)
	}
	return d.editors[f]
}

// Set gives a dotted key a value.
func (d *Draft) Set(f *File, key string, value any) { d.In(f).Set(strings.Split(key, "."), value) }

// Append adds a value to the list at a dotted key, unless it is there already.
func (d *Draft) Append(f *File, key string, value any) {
	d.In(f).Append(strings.Split(key, "."), value)
}

// Replace puts another value in v's place, in JSON or YAML.
func (d *Draft) Replace(v Value, value any) {
	switch {
	case !v.File.Editable():
		d.refused = true
	case v.File.IsJSON():
		d.In(v.File).Replace(v.Node, value)
	default:
		d.replaceInYAML(v, value)
	}
}

// Remove takes v out of its list or object, in JSON or YAML.
func (d *Draft) Remove(v Value) {
	switch {
	case !v.File.Editable():
		d.refused = true
	case v.File.IsJSON():
		d.In(v.File).Remove(v.Node)
	default:
		d.removeFromYAML(v)
	}
}

// Edits lists the files that changed. It is empty if any change could not be made, as in a file that
// could not be read: writing that would lose what it holds.
func (d *Draft) Edits() []FileEdit {
	if d.applyRemovals(); d.refused {
		return nil
	}
	var changed []FileEdit
	for _, f := range d.files {
		if editor := d.editors[f]; editor.Text() != f.Text {
			changed = append(changed, FileEdit{f, editor.Edits(), editor.Text()})
		}
	}
	return changed
}

// With gives the settings as they would be once the edits were saved.
func (s *Settings) With(edits []FileEdit) *Settings {
	in := s.Input
	in.ConfigDir, in.Disk = s.startConfigDir, NewDisk(s.Disk.fsys)
	in.Buffers = map[string]string{}
	maps.Copy(in.Buffers, s.Buffers)
	for _, f := range s.Files {
		if f.Status != Absent && f.Editable() {
			in.Buffers[f.Path] = string(f.Encoding.Encode(f.Text))
		}
	}
	for _, edit := range edits {
		in.Buffers[edit.File.Path] = string(edit.File.Encoding.Encode(edit.Text))
	}
	after := Load(in)
	if s.Via == nil {
		return after
	}
	return after.Within(firstLoaded(after.WrittenExtensions(), func(e *Extension) bool { return e.Kind == s.Via.Kind && e.Name == s.Via.Name }))
}
