package frontmatter

import (
	"fmt"
	"strings"
	"testing"

	"sandline/policy/internal/jsontree"
)

func TestFieldsKeepTheirSpans(t *testing.T) {
	for fields, want := range map[string]string{
		"患者: 😀\na: b c # d\n":       "b c",
		"a: 'it''s' # d\n":          "'it''s'",
		"a: \"b\\\"\n  c\"\nz: 1\n": "\"b\\\"\n  c\"",
		"a: [b, {c: d}]\nz: [1]\n":  "[b, {c: d}]",
		"a: >\n  b\n  c\n\nz: 1\n":  ">\n  b\n  c",
		"a: 1\r\na: 患者: [b]\r\n":    "患者: [b]",
		"z: [b] [c]\na:\n\t- b\n":   "- b",
		"z: &z {a: b}\n<<: *z\n":    "b",
	} {
		text := "---\n" + fields + "---\n"
		if n := Parse(text).Fields.Get("a"); n == nil || text[n.Start:n.End] != want {
			t.Errorf("%q: got %+v", fields, n)
		}
	}
}

func TestLostFieldsAreStillMadeOut(t *testing.T) {
	for text, want := range map[string]string{
		"---\nb: x\nstray words\na: 1\n---\n": "stray words",
		"\n---\na: 1\n---\n":                  "\n---",
		"---\na: 1\n":                         "---",
	} {
		page := Parse(text)
		if page.Fields != nil || page.Lost == nil || text[page.Lost.Start:page.Lost.End] != want || page.Lost.Meant.Get("a") == nil {
			t.Errorf("%q: got %+v", text, page.Lost)
		}
	}
	if page := Parse("\n---\nOnly prose, between two rules.\n---\n"); page.Lost != nil {
		t.Errorf("got %+v", page.Lost)
	}
}

func TestTheFieldAtFaultIsBlamedAndNotTheBlockAboveIt(t *testing.T) {
	for _, faulty := range []string{`hint: [--a] [--b]`, `hint: "[a]" "[b]"`, `hint: "<a>" ["b"]`, `hint: "open`} {
		for _, above := range []string{"about: |\n  One.\n\n  See: two\n", "about: >\n  One.\n"} {
			text := "---\n" + above + faulty + "\nlist:\n  - a\n---\n"
			if loss := Parse(text).Lost; loss == nil || text[loss.Start:loss.End] != faulty {
				t.Errorf("%q: got %+v", text, loss)
			}
		}
	}
	text := "---\nmended: a: b\nhint: \"open\nlist: a\n---\n"
	if loss := Parse(text).Lost; loss == nil || text[loss.Start:loss.End] != `hint: "open` {
		t.Errorf("%q: got %+v", text, loss)
	}
}

func TestCommands(t *testing.T) {
	var got []string
	for _, n := range Parse("---\na: x !`field`\n---\n!`one`, not!`this` or `!` `that`\n```!\ntwo\nlines\n```\n- !`three`").Commands {
		got = append(got, n.Str)
	}
	if fmt.Sprintf("%q", got) != `["one" "two\nlines" "three"]` {
		t.Errorf("got %q", got)
	}
}

func TestTooMuchFrontMatterIsRefused(t *testing.T) {
	for _, fields := range []string{strings.Repeat("a: b\n", maxFrontMatter), "a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300) + "\n"} {
		if !Parse("---\n" + fields + "---\n").TooComplex {
			t.Errorf("%.20q was read", fields)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("---\na: [b] [c]\nd:\n\t- 'e'\nf: &g {h: >\n i}\n<<: *g\n---\n!`a` @b\\ c @\"d e\"")
	f.Fuzz(func(t *testing.T, text string) {
		page := Parse(text)
		for _, root := range append(append(page.Commands, page.References...), page.Fields) {
			root.Walk(func(n *jsontree.Node) {
				if n.Start < 0 || n.Start > n.End || n.End > len(text) {
					t.Fatalf("the span %d-%d", n.Start, n.End)
				}
			})
		}
	})
}
