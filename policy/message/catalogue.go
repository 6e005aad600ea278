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

// A file is read and an entry found at its first use, so that a command pays only for what it says.
var files, englishEntries, japaneseEntries sync.Map

func (l Language) entry(id string) (string, bool) {
	entries := &japaneseEntries
	if l != Japanese {
		l, entries = English, &englishEntries
	}
	if text, known := entries.Load(id); known {
		return text.(string), true
	}
	file, name, _ := strings.Cut(id, ".")
	_, rest, found := strings.Cut(textOf(string(l)+"/"+file+".txt"), "\n"+name+" = ")
	if !found {
		return "", false
	}
	line, _, _ := strings.Cut(rest, "\n")
	text := strings.ReplaceAll(strings.TrimSuffix(line, "\r"), `\n`, "\n")
	entries.Store(id, text)
	return text, true
}

// textOf gives a file with a line break before every line.
func textOf(file string) string {
	if text, read := files.Load(file); read {
		return text.(string)
	}
	data, _ := catalogues.ReadFile(file) // a missing file has no entries
	text := "\n" + string(data)
	files.Store(file, text)
	return text
}

// Known reports whether the catalogue has the message. It is for those made by Keyed.
func (m Message) Known() bool {
	_, found := English.entry(m.ID)
	return found
}
