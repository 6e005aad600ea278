package check

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// merge adds to a list or object what another holds and it lacks.
func merge(editor *jsontree.Editor, into, from *jsontree.Node) {
	if into.Kind != from.Kind {
		return
	}
	present := map[string]bool{}
	for _, item := range into.Items() {
		present[jsontree.Format(item)] = true
	}
	for _, item := range from.Items() {
		if !present[jsontree.Format(item)] {
			editor.Insert(into, item)
		}
	}
	for _, member := range from.Members() {
		if existing := into.Get(member.Name()); existing != nil {
			merge(editor, existing, member)
		} else {
			editor.Insert(into, jsontree.Field{Name: member.Name(), Value: member})
		}
	}
}

// joins reports whether all that a value holds would survive being merged into another, or nil.
func joins(into, from *jsontree.Node) bool {
	switch {
	case into == nil || into.Is(jsontree.Array) && from.Is(jsontree.Array):
		return true
	case into.Is(jsontree.Object) && from.Is(jsontree.Object):
		return !slices.ContainsFunc(from.Members(), func(member *jsontree.Node) bool { return !joins(into.Get(member.Name()), member) })
	}
	return jsontree.Format(into) == jsontree.Format(from)
}

// move takes a value to a key path in a file, joining it to a list or object that is there.
func move(d *config.Draft, v config.Value, file *config.File, keys []string) {
	if existing := file.Tree.Root.Get(keys...); existing.Is(v.Kind) && (v.Is(jsontree.Array) || v.Is(jsontree.Object)) {
		merge(d.In(file), existing, v.Node)
	} else {
		d.In(file).Set(keys, v.Node)
	}
	d.Remove(v)
}

// onlyRestricts reports whether a value, under the given key, can do nothing but tighten.
func onlyRestricts(key string, n *jsontree.Node) bool {
	switch key {
	case "deny", "denyRead", "denyWrite", "deniedDomains", "disabledMcpjsonServers":
		return n.Is(jsontree.Array) && !slices.ContainsFunc(n.Items(), func(item *jsontree.Node) bool {
			return !item.Is(jsontree.String) || rule.Parse(item.Str, rule.Deny).Path.Negated
		})
	case "failIfUnavailable", "strictAllowlist", "blockReadsOutsideWorkingDirectories", "blockWritesOutsideWorkingDirectories":
		return n.Is(jsontree.Bool) && n.Bool
	case "allowUnsandboxedCommands", "autoAllowBashIfSandboxed":
		return n.Is(jsontree.Bool) && !n.Bool
	case "disableBypassPermissionsMode":
		return n.Text() == "disable"
	case "permissions", "sandbox", "filesystem", "network":
		return n.Is(jsontree.Object) && !slices.ContainsFunc(n.Members(), func(member *jsontree.Node) bool { return !onlyRestricts(member.Name(), member) })
	}
	return false
}

// renameInPlace gives a member another key, in JSON or YAML, unless that key is taken.
func renameInPlace(v config.Value, name string) Fix {
	if v.Parent.Get(name) != nil {
		return Fix{}
	}
	return editing(v.File, Fix{ID: "rename", Title: message.New("findingfix.rename", message.Text("key", name)), Change: func(d *config.Draft) {
		d.Splice(v.File, v.Key.Start, v.Key.End, strings.Replace(v.File.Text[v.Key.Start:v.Key.End], v.Name(), name, 1))
	}})
}
