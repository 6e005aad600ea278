// Package change finds what was changed in a JSON file, and makes the same changes in another
// version of it. It is importable only so that several folders can share it, and promises nothing.
package change

import (
	"slices"
	"strings"

	"sandline/policy/internal/jsontree"
	"sandline/policy/message"
)

// Kind is what a change does to its key.
type Kind string

// The kinds of change. Add and Drop are about one item of a list.
const (
	Set    Kind = "set"
	Remove Kind = "remove"
	Add    Kind = "add"
	Drop   Kind = "drop"
)

// A Change is one difference between two versions of a file.
type Change struct {
	File string   `json:"file"`
	Key  []string `json:"key"`
	Kind Kind     `json:"kind"`
	// Value is JSON. It is empty for Remove.
	Value string `json:"value,omitempty"`
}

// String shows the change in the manner of a diff. It is not masked or escaped.
func (c Change) String() string {
	sign := "+ "
	if c.Kind == Remove || c.Kind == Drop {
		sign = "- "
	}
	return strings.TrimSpace(sign + strings.Join(c.Key, ".") + " " + c.Value)
}

// parse reads a file as it is stored. One that is empty or absent is an empty object.
func parse(file, stored string) (string, jsontree.Encoding, *jsontree.Tree, error) {
	text, encoding := jsontree.Decode(stored)
	if strings.TrimSpace(text) == "" {
		text = "{}\n"
	}
	tree := jsontree.Parse(text)
	if len(tree.Problems) > 0 || !tree.Root.Is(jsontree.Object) {
		return "", encoding, nil, message.New("claude.not-json", message.Text("file", file)).Err()
	}
	return text, encoding, tree, nil
}

// Between lists the changes that turn one version of a file into another.
func Between(file, before, after string) ([]Change, error) {
	_, _, old, err := parse(file, before)
	if err != nil {
		return nil, err
	}
	_, _, now, err := parse(file, after)
	if err != nil {
		return nil, err
	}
	d := differ{file: file}
	d.compare(nil, old.Root, now.Root)
	return d.changes, nil
}

type differ struct {
	file    string
	changes []Change
}

func (d *differ) add(key []string, kind Kind, value string) {
	d.changes = append(d.changes, Change{d.file, slices.Clone(key), kind, value})
}

func (d *differ) compare(key []string, old, now *jsontree.Node) {
	// A server is taken whole, since half of one definition and half of another runs neither.
	isServer := len(key) > 1 && key[len(key)-2] == "mcpServers"
	switch {
	case now == nil:
		d.add(key, Remove, "")
	case !isServer && now.Is(jsontree.Object) && (old == nil || old.Is(jsontree.Object)):
		before, after := byName(old), byName(now)
		for _, member := range now.Members() {
			d.compare(append(key, member.Name()), before[member.Name()], member)
		}
		for _, member := range old.Members() {
			if after[member.Name()] == nil {
				d.compare(append(key, member.Name()), member, nil)
			}
		}
	case now.Is(jsontree.Array) && (old == nil || old.Is(jsontree.Array)):
		before, after := old.Items(), now.Items()
		for _, item := range without(before, after) {
			d.add(key, Drop, item)
		}
		for _, item := range without(after, before) {
			d.add(key, Add, item)
		}
	case old == nil || !sameValue(old, now):
		d.add(key, Set, jsontree.Format(now))
	}
}

func byName(object *jsontree.Node) map[string]*jsontree.Node {
	members := map[string]*jsontree.Node{}
	for _, member := range object.Members() {
		members[member.Name()] = member
	}
	return members
}

func sameValue(a, b *jsontree.Node) bool { return a.Canonical() == b.Canonical() }

// without gives the items of one list that the other lacks, as JSON.
func without(items, others []*jsontree.Node) []string {
	seen := map[string]bool{}
	for _, other := range others {
		seen[other.Canonical()] = true
	}
	var rest []string
	for _, item := range items {
		if !seen[item.Canonical()] {
			rest = append(rest, jsontree.Format(item))
		}
	}
	return rest
}

// Apply makes the changes in a file as it is stored, and leaves the rest of it as it is.
func Apply(file, stored string, changes []Change) (string, error) {
	text, encoding, tree, err := parse(file, stored)
	if err != nil {
		return "", err
	}
	for _, c := range changes {
		if tree == nil {
			tree = jsontree.Parse(text)
		}
		editor := jsontree.NewEditor(text, tree)
		c.applyIn(editor, tree.Root.Get(c.Key...))
		if editor.Text() != text {
			text, tree = editor.Text(), nil
		}
	}
	return string(encoding.Encode(text)), nil
}

func (c Change) applyIn(editor *jsontree.Editor, present *jsontree.Node) {
	value := jsontree.Parse(c.Value).Root
	item := slices.IndexFunc(present.Items(), func(n *jsontree.Node) bool { return c.Value != "" && sameValue(n, value) })
	switch {
	case len(c.Key) == 0:
	case c.Kind == Set:
		editor.Set(c.Key, value)
	case c.Kind == Remove && present != nil:
		editor.Remove(present)
	case c.Kind == Add && item < 0:
		editor.Append(c.Key, value)
	case c.Kind == Drop && item >= 0:
		editor.Remove(present.Items()[item])
	}
}

// Join appends later changes to earlier ones, leaving out those that they repeat or override.
func Join(earlier, later []Change) []Change {
	joined := slices.Clone(earlier)
	for _, c := range later {
		joined = append(slices.DeleteFunc(joined, c.overrides), c)
	}
	return joined
}

func (c Change) overrides(earlier Change) bool {
	if c.File != earlier.File || len(earlier.Key) < len(c.Key) || !slices.Equal(earlier.Key[:len(c.Key)], c.Key) {
		return false
	}
	return c.Kind == Set || c.Kind == Remove || len(earlier.Key) == len(c.Key) && c.Value == earlier.Value
}

// Equal reports whether two changes are the same.
func (c Change) Equal(other Change) bool {
	return c.File == other.File && c.Kind == other.Kind && c.Value == other.Value && slices.Equal(c.Key, other.Key)
}

// Files lists the files that the changes are in.
func Files(changes []Change) []string {
	var files []string
	for _, c := range changes {
		files = append(files, c.File)
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}

// In picks the changes to one file.
func In(file string, changes []Change) []Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.File != file })
}
