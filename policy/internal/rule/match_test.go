package rule

import (
	"flag"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "1000")
	m.Run()
}

func text(alphabet string, most int) *rapid.Generator[string] {
	return rapid.StringOfN(rapid.RuneFrom([]rune(alphabet)), 0, most, -1)
}

func TestWildcardsAgreeWithRegularExpressions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern, subject := text("ab*", 8).Draw(t, "pattern"), text("ab", 10).Draw(t, "subject")
		want := regexp.MustCompile("^" + strings.ReplaceAll(pattern, "*", ".*") + "$").MatchString(subject)
		if got := MatchStars(pattern, subject); got != want {
			t.Fatalf("MatchStars = %v", got)
		}
		if got, _ := countedMatch(pattern, subject); got != want {
			t.Fatalf("matchSequence = %v", got)
		}
	})
}

func countedMatch(pattern, subject string) (matched bool, steps int) {
	matched = matchSequence(len(pattern), len(subject),
		func(p int) bool { steps++; return pattern[p] == '*' },
		func(p, s int) bool { steps++; return pattern[p] == subject[s] })
	return matched, steps
}

func TestStepsAreBoundedByPatternTimesSubject(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern, subject := text("aa*b", 60).Draw(t, "pattern"), text("aaab", 200).Draw(t, "subject")
		if _, steps := countedMatch(pattern, subject); steps > 2*(len(pattern)+1)*(len(subject)+1) {
			t.Fatalf("%d steps", steps)
		}
	})
}

// A backtracking matcher would need more than 2^100 steps for each of these.
func TestHostilePatternsFinish(t *testing.T) {
	stars, letters := strings.Repeat("*a", 200)+"b", strings.Repeat("a", 400)
	for name, matched := range map[string]bool{
		"command": ParseCommand(stars).Match(letters),
		"tool":    new(Parse(stars, Deny)).MatchesTool(letters),
		"domain":  ParseDomain(stars).Match(letters),
		"name":    ParsePath(strings.Repeat("*?", 200)+"b", Deny).Match(letters),
		"folders": ParsePath(strings.Repeat("**/a/", 100)+"b", Deny).Match(strings.Repeat("a/", 200)),
	} {
		if matched {
			t.Errorf("the %s pattern matched", name)
		}
	}
}

func TestExamplesMatchTheirPatterns(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.SampledFrom([]string{"git", "a*", "*", "*b", `\*`, "-x"}), 1, 4).Draw(t, "words")
		c := ParseCommand(strings.Join(words, " ") + rapid.SampledFrom([]string{"", ":*"}).Draw(t, "ending"))
		if example := c.Example("x"); !c.Match(example) {
			t.Fatalf("%q does not match", example)
		}
	})
}

func TestMatchingPathsHoldEveryKey(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "B.go", "*", "**", "*.go", "?.go", "[ab].g?"}), 1, 3).Draw(t, "pattern")
		names := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b.go", ".go", "a.b.go"}), 1, 4).Draw(t, "names")
		p := ParsePath(strings.Join(pattern, "/"), Deny)
		for _, key := range p.Keys() {
			held := slices.ContainsFunc(names, func(name string) bool { return name == key || path.Ext(name) == key })
			if p.Match(strings.Join(names, "/")) && !held {
				t.Fatalf("the path lacks %q", key)
			}
		}
	})
}
