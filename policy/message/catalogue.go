package message

import (
	"bytes"
	"embed"
	"strings"

	"sandline/policy/internal/memo"
)

// Language is "en" or "ja". The zero Language is English.
type Language string

// The languages that have a catalogue.
const (
	English  Language = "en"
	Japanese Language = "ja"
)

// LanguageOf reads a locale such as "ja_JP.UTF-8" or "ja-jp". Any without a catalogue is English.
func LanguageOf(locale string) Language {
	if end := strings.IndexAny(locale, "_-.@"); end >= 0 {
		locale = locale[:end]
	}
	if strings.EqualFold(locale, string(Japanese)) {
		return Japanese
	}
	return English
}

// An entry is one line, "name = text". In the text, {name} is an argument, {name|one|many} agrees
// with a count, \n is a line break, and {{ is a brace. A line that starts with # is a comment.
//
//go:embed en ja
var catalogues embed.FS

// A file is read and an entry found at its first use, so that a command pays only for what it says.
var (
	englishEntry  = memo.Of(func(id string) string { return English.find(id) })
	japaneseEntry = memo.Of(func(id string) string { return Japanese.find(id) })
	fileNamed     = memo.Of(func(name string) []byte {
		data, _ := catalogues.ReadFile(name) // a missing file has no entries
		return data
	})
)

func (l Language) entry(id string) (string, bool) {
	find := englishEntry
	if l == Japanese {
		find = japaneseEntry
	}
	text := find(id)
	return text, text != ""
}

func (l Language) find(id string) string {
	file, name, _ := strings.Cut(id, ".")
	data, start := fileNamed(string(l)+"/"+file+".txt"), []byte("\n"+name+" = ")
	rest, isFirst := bytes.CutPrefix(data, start[1:])
	if !isFirst {
		_, rest, _ = bytes.Cut(data, start)
	}
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	return strings.ReplaceAll(strings.TrimSuffix(string(line), "\r"), `\n`, "\n")
}

// Known reports whether the catalogue has the message. It is for those made by Keyed.
func (m Message) Known() bool {
	_, found := English.entry(m.ID)
	return found
}
