package diff

import (
	"reflect"
	"slices"
	"sync"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
)

// A step is the smallest difference between two versions of a file: one item of a list, or one value.
// Was or is may be nil.
type step struct {
	file    *config.File
	path    []string
	was, is *jsontree.Node
	inList  bool
}

// TakeBack gives an edit of the files, which are those of after, that undoes what widened the boundary
// since before, and keeps every other change. It is nil if one of them cannot be compared value by value.
func TakeBack(before, after *config.Settings, files []string) func(*config.Draft) {
	var steps []step
	for _, name := range files {
		is, was := after.File(name), before.File(name)
		if is == nil || !is.Editable() || !isComparable(is) || was != nil && !isComparable(was) {
			return nil
		}
		steps = append(steps, stepsBetween(is, nil, rootOf(was), rootOf(is))...)
	}
	choose := sync.OnceValue(func() []bool { return wideningSteps(after, steps) })
	return func(d *config.Draft) { undo(d, steps, choose()) }
}

// wideningSteps picks the steps to undo, so that the rest together widen nothing.
func wideningSteps(after *config.Settings, steps []step) []bool {
	// With every step undone, what is left are changes to other files, which no choice here can help.
	undone := slices.Repeat([]bool{true}, len(steps))
	applied := func() *config.Settings {
		var d config.Draft
		undo(&d, steps, undone)
		return after.With(d.Edits())
	}
	base := applied()
	// Halving keeps a large pull with one bad line to a few comparisons.
	var keep func(from, to int)
	keep = func(from, to int) {
		clear(undone[from:to])
		if !slices.ContainsFunc(Compare(base, applied()), func(c *Change) bool { return c.Direction != Narrowed }) {
			return
		}
		for i := from; i < to; i++ {
			undone[i] = true
		}
		if half := (from + to) / 2; half > from {
			keep(from, half)
			keep(half, to)
		}
	}
	keep(0, len(steps))
	return undone
}

func isComparable(f *config.File) bool {
	return f.IsJSON() && f.ReadError == nil && (f.Status == config.Absent || len(f.Tree.Problems) == 0 && f.Tree.Root.Is(jsontree.Object))
}

func rootOf(f *config.File) *jsontree.Node {
	if f == nil || f.Status == config.Absent {
		return nil
	}
	return f.Tree.Root
}

func same(a, b *jsontree.Node) bool {
	return a != nil && b != nil && reflect.DeepEqual(a.Value(), b.Value())
}

func stepsBetween(f *config.File, path []string, was, is *jsontree.Node) (steps []step) {
	are := func(kind jsontree.Kind) bool { return (was == nil || was.Is(kind)) && (is == nil || is.Is(kind)) }
	switch {
	case was == is || same(was, is):
		return nil
	case are(jsontree.Array):
		return listSteps(f, path, was.Items(), is.Items())
	case len(path) > 0 && (!are(jsontree.Object) || isProgram(was) || isProgram(is)):
		return []step{{file: f, path: path, was: was, is: is}}
	}
	for _, member := range slices.Concat(is.Members(), was.Members()) {
		if name := member.Name(); member == is.Get(name) || is.Get(name) == nil {
			steps = append(steps, stepsBetween(f, append(slices.Clip(path), name), was.Get(name), is.Get(name))...)
		}
	}
	return steps
}

// isProgram reports whether an object describes a server, helper or marketplace, half of which is no use.
func isProgram(n *jsontree.Node) bool {
	return n.Get("command") != nil || n.Get("url") != nil || n.Get("source") != nil
}

func listSteps(f *config.File, path []string, was, is []*jsontree.Node) (steps []step) {
	missingFrom := func(list, items []*jsontree.Node) []*jsontree.Node {
		return slices.DeleteFunc(slices.Clone(items), func(item *jsontree.Node) bool {
			return slices.ContainsFunc(list, func(other *jsontree.Node) bool { return same(item, other) })
		})
	}
	removed := missingFrom(is, was)
	for _, item := range missingFrom(was, is) {
		s := step{file: f, path: path, is: item, inList: true}
		// An object that takes another's place, such as an edited hook, is one change.
		if item.Is(jsontree.Object) && len(removed) > 0 && removed[0].Is(jsontree.Object) {
			s.was, removed = removed[0], removed[1:]
		}
		steps = append(steps, s)
	}
	for _, item := range removed {
		steps = append(steps, step{file: f, path: path, was: item, inList: true})
	}
	return steps
}

func undo(d *config.Draft, steps []step, undone []bool) {
	var removals []step
	for i, s := range steps {
		switch editor := d.In(s.file); {
		case !undone[i]:
		case s.was == nil:
			removals = append(removals, s)
		case s.is != nil:
			editor.Replace(s.is, s.was)
		case s.inList:
			editor.Append(s.path, s.was)
		default:
			editor.Set(s.path, s.was)
		}
	}
	// A list or object goes with the last thing in it, but .mcp.json is invalid without its one key.
	for _, s := range removals {
		editor, node := d.In(s.file), s.is
		for node.Parent.Parent != nil && node.Parent.Name() != "mcpServers" && len(editor.Root().Get(node.Parent.Path()...).Children) == 1 {
			node = node.Parent
		}
		editor.Remove(node)
	}
}
