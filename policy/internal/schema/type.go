package schema

import (
	"iter"
	"slices"

	"sandline/policy/internal/jsontree"
	"sandline/policy/message"
)

// Kind is the broad shape of a Type.
type Kind uint8

// The kinds.
const (
	Any Kind = iota
	Bool
	Number
	String
	List   // of Elem
	Map    // from any name to Elem
	Object // with fixed keys
	Either // the one of Options that has the value's JSON type
	Tagged // an object whose Tag member picks the one of Options that lists it in Enum
)

// Type describes the values that a key takes.
type Type struct {
	Kind    Kind
	Enum    []string // the only strings allowed
	Hints   []string // usual strings, where others are allowed too
	Format  format
	Elem    *Type
	Fields  []Key
	More    [][]Key // further fields, kept elsewhere
	Options []*Type
	Tag     string

	SkipsBad bool // a bad item or member costs only itself
	Block    bool // managed settings keep the good members when one is bad
	Closed   bool // an unknown member is a fault
}

var (
	anything     = Type{Kind: Any}
	anyList      = Type{Kind: List, Elem: &anything}
	anyMap       = Type{Kind: Map, Elem: &anything}
	boolean      = Type{Kind: Bool}
	number       = Type{Kind: Number}
	count        = Type{Kind: Number, Format: counting}
	text         = Type{Kind: String}
	filledText   = Type{Kind: String, Format: filled}
	absolutePath = Type{Kind: String, Format: rooted}
	webAddress   = Type{Kind: String, Format: address}
	variable     = Type{Kind: String, Format: identifier}
	disable      = Type{Kind: String, Enum: []string{"disable"}}
	shells       = Type{Kind: String, Enum: []string{"bash", "powershell"}}
	texts        = Type{Kind: List, Elem: &text}
	filledTexts  = Type{Kind: List, Format: filled, Elem: &text}
	textMap      = Type{Kind: Map, Elem: &text}
	oneOrMore    = Type{Kind: Either, Options: []*Type{&text, &filledTexts}}
)

// Keys yields the fixed keys of an object.
func (t *Type) Keys() iter.Seq[*Key] {
	return func(yield func(*Key) bool) {
		for group := -1; group < len(t.More); group++ {
			keys := t.Fields
			if group >= 0 {
				keys = t.More[group]
			}
			for i := range keys {
				if !yield(&keys[i]) {
					return
				}
			}
		}
	}
}

// Key finds a fixed key by name, or gives nil.
func (t *Type) Key(name string) *Key {
	for key := range t.Keys() {
		if key.Name == name {
			return key
		}
	}
	return nil
}

func (t *Type) String() string { return t.Message().String() }

// Message names the type as a noun phrase: "a list of strings".
func (t *Type) Message() message.Message {
	switch {
	case t.Kind == Bool:
		return message.New("schema.boolean")
	case t.Kind == Number:
		return t.Format.describeNumber()
	case t.Kind == String && t.Enum != nil:
		return anyOf(message.Each(t.Enum, quoted))
	case t.Kind == List && t.Elem.Kind == String:
		return message.New("schema.strings")
	case t.Kind == Either:
		return anyOf(message.Each(t.Options, (*Type).Message))
	case t.Kind == Any:
		return message.New("schema.any")
	}
	return t.jsonKind().Message()
}

func (t *Type) jsonKind() jsontree.Kind {
	switch t.Kind {
	case Bool:
		return jsontree.Bool
	case Number:
		return jsontree.Number
	case String:
		return jsontree.String
	case List:
		return jsontree.Array
	case Map, Object, Tagged:
		return jsontree.Object
	}
	return jsontree.Missing
}

// For narrows a type with options to the one that the node picks. Failing that it gives t itself.
func (t *Type) For(n *jsontree.Node) *Type {
	for _, option := range t.Options {
		if t.Kind == Either && n.Is(option.jsonKind()) {
			return option
		}
		if t.Kind == Tagged && slices.Contains(option.Enum, t.tagOf(n)) {
			tagged := *option
			tagged.More = append(slices.Clip(option.More), t.Fields)
			return &tagged
		}
	}
	return t
}

func (t *Type) tagOf(n *jsontree.Node) string {
	if tag := n.Get(t.Tag); tag != nil {
		return tag.Text()
	}
	return jsontree.Parse(t.Key(t.Tag).Default).Root.Text()
}

// At gives the type expected of a node in a document of type t, and its row if it has a fixed key.
// The type is nil where the table knows nothing.
func (t *Type) At(n *jsontree.Node) (*Type, *Key) {
	if n.Parent == nil {
		return t, nil
	}
	parent, _ := t.At(n.Parent)
	if parent == nil {
		return nil, nil
	}
	if parent = parent.For(n.Parent); !n.Parent.Is(parent.jsonKind()) {
		return nil, nil
	}
	if key := parent.Key(n.Name()); key != nil {
		return key.Type, key
	}
	return parent.Elem, nil
}

func quoted(text string) message.Message { return message.Verbatim(jsontree.Quote(text)) }
