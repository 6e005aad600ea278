package glob

import (
	"path"
	"slices"
	"strings"
	"testing"
)

func matches(pattern *Pattern, name string) bool {
	dir, base := path.Split(name)
	return len(Root([]*Pattern{pattern}).Descend(dir).Matches(base)) > 0
}

func TestMatches(t *testing.T) {
	for _, test := range []struct{ pattern, yes, no string }{
		{"**/.env", "/p/.env /p/a/b/.env", "/.env /p/.env/a /p/a.env"},
		{"*.pem", "/p/a.pem /p/.pem", "/p/a/b.pem /p/a.pems"},
		{"a/**/b/**", "/p/a/b /p/a/x/b/b", "/p/b /p/a"},
		{"{a,b}", "/p/{a,b}", "/p/a"},
		{`[!a]?\*`, "/p/bc*", "/p/ac* /p/bcd"},
		{`\[!a]`, "/p/[!a]", "/p/b"},
	} {
		pattern, err := Compile("/p", test.pattern, false)
		if err != nil {
			t.Fatal(err)
		}
		for want, names := range map[bool]string{true: test.yes, false: test.no} {
			for name := range strings.FieldsSeq(names) {
				if matches(pattern, name) != want {
					t.Errorf("%s against %s: want %v", test.pattern, name, want)
				}
			}
		}
	}
}

func TestBaseIsLiteral(t *testing.T) {
	pattern, err := Compile("/[a]*", "b", false)
	if err != nil || !matches(pattern, "/[a]*/b") || matches(pattern, "/a/b") {
		t.Errorf("the base was taken as a pattern (%v)", err)
	}
}

// backtrack is the obvious, slow definition of a match.
func backtrack(pattern, names []string) bool {
	if len(pattern) == 0 || len(names) == 0 {
		return len(pattern) == len(names)
	}
	if pattern[0] == "**" {
		return backtrack(pattern[1:], names) || backtrack(pattern, names[1:])
	}
	matched, _ := path.Match(pattern[0], names[0])
	return matched && backtrack(pattern[1:], names[1:])
}

func FuzzMatches(f *testing.F) {
	f.Add("**/a/**/*.b", "x/a/a/y.b")
	f.Add("[a-c]/?/**/**/d", "b/c/d")
	f.Add("[", "a")
	f.Fuzz(func(t *testing.T, text, name string) {
		pattern, err := Compile("/", text, false)
		elements, names := slices.Collect(Names(text)), slices.Collect(Names(name))
		if err != nil || len(elements) == 0 || len(names) == 0 || len(names) > 8 || len(elements) > 8 ||
			elements[len(elements)-1] == "**" || strings.Contains(text, "[!") {
			return
		}
		if got := matches(pattern, "/"+strings.Join(names, "/")); got != backtrack(elements, names) {
			t.Errorf("%q against %q gives %v", text, name, got)
		}
	})
}
