// Package jsontree parses JSON as people save it and edits it in place.
//
// Parsing always yields a tree, with the faults beside it. Every node knows its byte span, and
// duplicate keys are kept, so callers can point at text and change the fewest bytes.
package jsontree

import (
	"slices"

	"sandline/policy/message"
)

// Kind is the JSON type of a node.
type Kind uint8

const (
	// Missing stands where a value was expected and none could be read.
	Missing Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

// Message names the kind as a sentence would: "a list".
func (k Kind) Message() message.Message {
	return [...]message.Message{
		message.New("json.kind-missing"), message.New("json.kind-null"), message.New("json.kind-bool"), message.New("json.kind-number"),
		message.New("json.kind-string"), message.New("json.kind-array"), message.New("json.kind-object"),
	}[k]
}

func (k Kind) String() string { return k.Message().String() }

// Node is one JSON value. The methods that look things up accept a nil node.
type Node struct {
	Kind Kind
	Bool bool
	// Unclosed marks a string, array or object whose closing character is absent.
	Unclosed bool
	// Start and End delimit the value's text, quotes and brackets included.
	Start, End int
	Str        string
	Num        float64
	// Key is the name of an object's member, and nil for any other node.
	Key    *Node
	Parent *Node
	// Children are an array's items or an object's members, duplicates included.
	Children []*Node
}

// Is reports whether the node exists and has the kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Name is the member's key, or "" if the node is not an object's member.
func (n *Node) Name() string {
	if n == nil || n.Key == nil {
		return ""
	}
	return n.Key.Str
}

// Text is a string node's value, or "" for any other node.
func (n *Node) Text() string {
	if !n.Is(String) {
		return ""
	}
	return n.Str
}

// Get follows keys down through objects. Of duplicate keys the last wins, as in JavaScript.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		n = n.member(key)
	}
	return n
}

func (n *Node) member(key string) *Node {
	if !n.Is(Object) {
		return nil
	}
	for _, child := range slices.Backward(n.Children) {
		if child.Key.Str == key {
			return child
		}
	}
	return nil
}

// Items are an array's items, or nil for any other node.
func (n *Node) Items() []*Node {
	if !n.Is(Array) {
		return nil
	}
	return n.Children
}

// Members are an object's members, less those that a later duplicate replaces.
func (n *Node) Members() []*Node {
	if !n.Is(Object) {
		return nil
	}
	last := make(map[string]*Node, len(n.Children))
	for _, child := range n.Children {
		last[child.Key.Str] = child
	}
	if len(last) == len(n.Children) {
		return n.Children
	}
	members := make([]*Node, 0, len(last))
	for _, child := range n.Children {
		if last[child.Key.Str] == child {
			members = append(members, child)
		}
	}
	return members
}

// Path lists the keys from the root down to the node. Array levels add nothing.
func (n *Node) Path() []string {
	if n == nil {
		return nil
	}
	if n.Key == nil {
		return n.Parent.Path()
	}
	return append(n.Parent.Path(), n.Key.Str)
}

// At finds the innermost value whose text, or whose key, touches the offset.
func (n *Node) At(offset int) *Node {
	if n == nil || offset < n.entryStart() || offset > n.End {
		return nil
	}
	for _, child := range n.Children {
		if found := child.At(offset); found != nil {
			return found
		}
	}
	return n
}

// Walk visits the node and everything below it, in the order of the text.
func (n *Node) Walk(visit func(*Node)) {
	if n == nil {
		return
	}
	visit(n)
	for _, child := range n.Children {
		child.Walk(visit)
	}
}

// Value converts the node as encoding/json would convert its text into an any.
func (n *Node) Value() any {
	switch {
	case n.Is(Bool):
		return n.Bool
	case n.Is(Number):
		return n.Num
	case n.Is(String):
		return n.Str
	case n.Is(Array):
		items := make([]any, len(n.Children))
		for i, child := range n.Children {
			items[i] = child.Value()
		}
		return items
	case n.Is(Object):
		members := make(map[string]any, len(n.Children))
		for _, child := range n.Children {
			members[child.Key.Str] = child.Value()
		}
		return members
	}
	return nil
}

// entryStart is where the node begins inside its container: at its key, if it has one.
func (n *Node) entryStart() int {
	if n.Key != nil {
		return n.Key.Start
	}
	return n.Start
}
