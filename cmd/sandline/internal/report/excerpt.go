package report

import (
	"strings"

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
	return string(before) + string(culprit) + string(after), message.Width(string(before)), max(1, message.Width(string(culprit)))
}

func printable(text string) []rune {
	return []rune(message.Escape(strings.ReplaceAll(text, "\t", "    ")))
}
