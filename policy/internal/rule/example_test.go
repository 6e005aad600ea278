package rule

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

func TestFill(t *testing.T) {
	for glob, want := range map[string]string{
		"":                "",
		"/etc/*.conf":     "/etc/star.conf",
		"a/**/b/**":       "a/deep/b/file",
		"logs/":           "logs",
		"part[0-9]?.csv":  "part0x.csv",
		`app/\[id\]/[é日]`: "app/[id]/é",
		"open[":           "open[",
	} {
		if got := (Filling{"star", "deep", "file"}).Fill(glob); got != want {
			t.Errorf("%q gives %q, want %q", glob, got, want)
		}
	}
}

func TestRulesAndGlobsMatchTheirFilling(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", ".env", "é", "x*", "?", "[0-9]", "[ab]", "[!a]", "[^a-c]", `\[`, `\#`}
	for range 2000 {
		names := make([]string, 1+random.IntN(4))
		for i := range names {
			for range 1 + random.IntN(3) {
				names[i] += pieces[random.IntN(len(pieces))]
			}
			if random.IntN(4) == 0 {
				names[i] = "**"
			}
		}
		glob := strings.Join(names, "/")
		example := Filling{"star", []string{"", "deep/er"}[random.IntN(2)], "file"}.Fill(glob)
		if !ParsePath("/"+glob, Deny).Match(example) || !doublestar.MatchUnvalidated(glob, example) {
			t.Fatalf("%q does not match %q", glob, example)
		}
	}
}
