package report

import (
	"strings"
	"testing"

	"sandline/policy"
)

func TestUnderlineCountsCells(t *testing.T) {
	for _, test := range []struct {
		before, culprit string
		indent, length  int
	}{
		{"ab", "cd", 2, 2},
		{"\t検査", "　", 8, 2},
		{"e\u0301👩\u200d💻👍🏽", "", 5, 1},
		{"\x1b", "x", 4, 1},
		{strings.Repeat("a", 500), strings.Repeat("b", 500), longestContext + 3, longestCulprit},
	} {
		if _, indent, length := layOut(policy.Excerpt{Before: test.before, Culprit: test.culprit}); indent != test.indent || length != test.length {
			t.Errorf("%q then %q: %d cells and %d, want %d and %d", test.before, test.culprit, indent, length, test.indent, test.length)
		}
	}
}
