package rule

import (
	"strings"
	"unicode/utf8"
)

// Filling says what takes the place of each wildcard in an example path.
type Filling struct {
	// Star is for a * in a name, Folders for a ** on the way, and File for one at the end.
	Star, Folders, File string
}

// Fill gives a path that a glob matches, whether it comes from a rule or from the sandbox's lists.
func (f Filling) Fill(glob string) string {
	names := strings.Split(strings.TrimSuffix(glob, "/"), "/")
	var filled []string
	for i, name := range names {
		switch {
		case name != "**":
			filled = append(filled, f.fillName(name))
		case i == len(names)-1:
			filled = append(filled, f.File)
		case f.Folders != "":
			filled = append(filled, f.Folders)
		}
	}
	return strings.Join(filled, "/")
}

func (f Filling) fillName(pattern string) string {
	if !strings.ContainsAny(pattern, `?[\`) {
		return strings.ReplaceAll(pattern, "*", f.Star)
	}
	elements := splitElements(pattern)
	for i, element := range elements {
		switch {
		case element == "*":
			elements[i] = f.Star
		case element == "?":
			elements[i] = "x"
		case element[0] == '\\':
			elements[i] = element[1:]
		case element[0] == '[' && len(element) > len("[]") && strings.HasSuffix(element, "]"):
			// A leading ! or ^ does too: it is a member to rules, and left out by no usual negation.
			first, _ := utf8.DecodeRuneInString(element[1:])
			elements[i] = string(first)
		}
	}
	return strings.Join(elements, "")
}
