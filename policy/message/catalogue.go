package message

import (
	"embed"
	"strings"
	"sync"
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

// parsed holds each file from its first use, so that a command pays only for what it says.
var parsed sync.Map

func entriesOf(language Language, file string) map[string]string {
	name := string(language) + "/" + file + ".txt"
	if entries, found := parsed.Load(name); found {
		return entries.(map[string]string)
	}
	data, _ := catalogues.ReadFile(name) // a missing file has no entries
	entries := map[string]string{}
	for line := range strings.Lines(string(data)) {
		if key, text, found := strings.Cut(strings.TrimRight(line, "\r\n"), " = "); found && line[0] != '#' {
			entries[key] = strings.ReplaceAll(text, `\n`, "\n")
		}
	}
	parsed.Store(name, entries)
	return entries
}

func (l Language) entry(id string) (string, bool) {
	if l != Japanese {
		l = English
	}
	file, name, _ := strings.Cut(id, ".")
	text, found := entriesOf(l, file)[name]
	return text, found
}

// Known reports whether the catalogue has the message. It is for those made by Keyed.
func (m Message) Known() bool {
	_, found := English.entry(m.ID)
	return found
}
