// Package message holds what sandline says to people as data: an id with typed arguments. The
// words are in one catalogue for each language, and a Printer joins the two where text leaves the
// program.
//
// It is importable so that every folder shares one catalogue. It promises nothing to other programs.
package message

import (
	"slices"
	"strconv"
)

// A Message is a sentence, title or label in no particular language. The zero Message is empty.
type Message struct {
	// ID is "file.name": the entry "name" in the catalogue's "file.txt".
	ID   string
	args []Arg
}

// New makes a message. The id and the arguments' names must be literals, so that a test can hold
// each call to the catalogues.
func New(id string, args ...Arg) Message { return Message{id, args} }

// Keyed is New for a file that has one entry for each row of a table, such as each settings key.
// The table's own test must show that no row lacks an entry.
func Keyed(file, name string, args ...Arg) Message { return Message{file + "." + name, args} }

// Verbatim is text that has no translation, such as a name or another program's error.
func Verbatim(text string) Message { return New("common.verbatim", Text("text", text)) }

// Quoted is a user's text on its own, shown as Code shows it.
func Quoted(text string) Message { return New("common.verbatim", Code("text", text)) }

// Join puts whole sentences one after another, leaving out empty ones.
func Join(sentences ...Message) Message {
	return New("common.verbatim", Sentences("text", sentences))
}

// IsZero reports whether there is no message.
func (m Message) IsZero() bool { return m.ID == "" }

// Equal reports whether two messages have the same id and arguments.
func (m Message) Equal(other Message) bool {
	return m.ID == other.ID && slices.EqualFunc(m.args, other.args, func(a, b Arg) bool {
		return a.name == b.name && a.kind == b.kind && a.text == b.text && slices.EqualFunc(a.parts, b.parts, Message.Equal)
	})
}

// String is the message in English.
func (m Message) String() string { return Printer{}.Text(m) }

type argKind uint8

const (
	textArg argKind = iota
	codeArg
	sentencesArg
	listArg
	shortListArg
	choicesArg
)

// An Arg fills the {name} of a catalogue's entry.
type Arg struct {
	name  string
	kind  argKind
	text  string
	parts []Message
}

// Text is shown as it is.
func Text(name, text string) Arg { return Arg{name: name, text: text} }

// Code is a rule, path, key or command. It is shown in backquotes, and cut short if it is long.
func Code(name, text string) Arg { return Arg{name: name, kind: codeArg, text: text} }

// Number is a count. An entry picks the word that agrees with it by {name|rule|rules}.
func Number(name string, n int) Arg { return Arg{name: name, text: strconv.Itoa(n)} }

// Part is another message, such as a noun phrase.
func Part(name string, part Message) Arg { return Sentences(name, []Message{part}) }

// Sentences are shown one after another, with the language's space between them.
func Sentences(name string, sentences []Message) Arg {
	return Arg{name: name, kind: sentencesArg, parts: sentences}
}

// List is shown as "a, b and c". It agrees with {name|is|are} by its length.
func List(name string, items []Message) Arg { return Arg{name: name, kind: listArg, parts: items} }

// ShortList is a List that, past four items, ends "a, b, c and 4 more".
func ShortList(name string, items []Message) Arg {
	return Arg{name: name, kind: shortListArg, parts: items}
}

// Choices is shown as "a, b or c".
func Choices(name string, items []Message) Arg {
	return Arg{name: name, kind: choicesArg, parts: items}
}

// Each makes the items of a list, as in Each(rules, Quoted).
func Each[T any](items []T, describe func(T) Message) []Message {
	described := make([]Message, len(items))
	for i, item := range items {
		described[i] = describe(item)
	}
	return described
}
