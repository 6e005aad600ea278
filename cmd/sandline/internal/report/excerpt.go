package report

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"sandline/policy"
	"sandline/policy/message"
)

// The most characters shown of each part of a line.
const (
	longestContext = 60
	longestCulprit = 100
)

// layOut gives an excerpt as one printable line, and the cells before and under its culprit.
func layOut(e policy.Excerpt) (line string, indent, length int) {
	before, culprit, after := printable(e.Before), printable(e.Culprit), printable(e.After)
	if len(before) > longestContext {
		before = append([]rune("..."), before[len(before)-longestContext:]...)
	}
	if len(culprit) > longestCulprit {
		culprit, after = culprit[:longestCulprit], []rune("...")
	}
	if len(after) > longestContext {
		after = append(after[:longestContext], []rune("...")...)
	}
	return string(before) + string(culprit) + string(after), cells(before), max(1, cells(culprit))
}

func printable(text string) []rune {
	return []rune(message.Escape(strings.ReplaceAll(text, "\t", "    ")))
}

// cells is how many columns of a terminal the text takes.
func cells(text []rune) int {
	const joiner = '\u200d'
	total := 0
	for i, r := range text {
		isSkinTone := 0x1F3FB <= r && r <= 0x1F3FF
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) || i > 0 && (text[i-1] == joiner || isSkinTone):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			total += 2
		default:
			total++
		}
	}
	return total
}
