package message

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Width is the number of columns that text takes in a terminal: two for a full-width character.
func Width(text string) (columns int) {
	const joiner = '\u200d'
	var previous rune
	for _, r := range text {
		isSkinTone := 0x1F3FB <= r && r <= 0x1F3FF && previous != 0
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) || previous == joiner || isSkinTone:
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			columns += 2
		default:
			columns++
		}
		previous = r
	}
	return columns
}

// Pad adds spaces to text until it fills the columns.
func Pad(text string, columns int) string {
	return text + strings.Repeat(" ", max(0, columns-Width(text)))
}

// Clip cuts text to at most this many characters, and marks a cut with "…". Mask secrets first:
// half a secret would not be recognised.
func Clip(text string, most int) string {
	for at := range text {
		if most--; most < 0 {
			return text[:at] + "…"
		}
	}
	return text
}
