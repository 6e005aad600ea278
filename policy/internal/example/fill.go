package example

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"sandline/policy/internal/rule"
)

// Style chooses the words that take the place of wildcards.
type Style uint8

const (
	// Probe is for searches, whose names should meet no other rule by chance.
	Probe Style = iota
	// Witness is for calls that a user may run, and whose files should show where they came from.
	Witness
	// Readable is for explanations.
	Readable
)

type words struct {
	// argument fills a command, star a name, folders a ** on the way, and file a ** at the end.
	argument, star, folders, file string
	// label fills part of a host, and host stands for "*".
	label, host string
}

// WitnessName fills each wildcard in the Witness style.
const WitnessName = "sandline-example"

func (style Style) words() words {
	switch style {
	case Witness:
		return words{WitnessName, WitnessName, "", WitnessName, WitnessName, "example.com"}
	case Readable:
		return words{"example", "name", "folder", "file", "www", "example.com"}
	}
	return words{"x", "x", "", AnyFile, "any-host", "any-host.example"}
}

// Command gives a command that the pattern matches.
func (style Style) Command(pattern rule.Command) string {
	return pattern.Example(style.words().argument)
}

// Host gives a host that the pattern matches.
func (style Style) Host(pattern string) string {
	if pattern == "*" {
		return style.words().host
	}
	return strings.ReplaceAll(pattern, "*", style.words().label)
}

// Tool gives a tool that a rule for whole tools matches.
func (style Style) Tool(pattern string) string {
	name := "any"
	if style != Probe {
		name = style.words().argument
	}
	tool := strings.ReplaceAll(pattern, "*", name)
	if rule.IsMCP(tool) && strings.Count(tool, "__") == 1 {
		tool += "__" + name
	}
	return tool
}

// Path gives a path that a glob matches, whether it comes from a rule or from the sandbox's lists.
func (style Style) Path(glob string) string { return style.words().path(glob) }

// DeepPath is Path with a folder in the place of each ** on the way.
func (style Style) DeepPath(glob string) string {
	w := style.words()
	if w.folders = cmp.Or(w.folders, w.star); style == Probe {
		w.folders = "sub"
	}
	return w.path(glob)
}

func (w words) path(glob string) string {
	names := strings.Split(strings.TrimSuffix(glob, "/"), "/")
	var filled []string
	for i, name := range names {
		switch {
		case name != "**":
			filled = append(filled, w.name(name))
		case i == len(names)-1:
			filled = append(filled, w.file)
		case w.folders != "":
			filled = append(filled, w.folders)
		}
	}
	return strings.Join(filled, "/")
}

func (w words) name(pattern string) string {
	var name strings.Builder
	for pattern != "" {
		_, size := utf8.DecodeRuneInString(pattern)
		filled := pattern[:size]
		_, next := utf8.DecodeRuneInString(pattern[size:])
		switch end := strings.IndexByte(pattern, ']'); {
		case filled == "*":
			filled = w.star
		case filled == "?":
			filled = "x"
		case filled == `\`:
			filled, size = pattern[1:1+next], 1+next
		case filled == "[" && end > 1:
			// A leading ! or ^ will do: rules take it for a member, and a negated class rarely excludes it.
			filled, size = pattern[1:1+next], end+1
		}
		name.WriteString(filled)
		pattern = pattern[size:]
	}
	return name.String()
}
