package jsontree

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func repaired(text string) string {
	tree := Parse(text)
	editor := NewEditor(text, tree)
	for _, problem := range tree.Problems {
		if problem.Repair != nil {
			editor.Splice(*problem.Repair)
		}
	}
	return editor.Text()
}

var faults = []struct {
	text    string
	cause   Cause
	culprit string
	mended  string // empty where there is no repair
}{
	{`{"a": [1,]}`, TrailingComma, ",", `{"a": [1]}`},
	{"{\"a\": 1,\r\n}", TrailingComma, ",", "{\"a\": 1\r\n}"},
	{`[1,,2]`, ExtraComma, ",", `[1,2]`},
	{"{\n  // why\n  \"a\": 1\n}", Comment, "// why", "{\n  \"a\": 1\n}"},
	{"{\r\n  # why\r\n  \"a\": 1\r\n}", Comment, "# why", "{\r\n  \"a\": 1\r\n}"},
	{`{"a": 1 /* why */}`, Comment, "/* why */", `{"a": 1}`},
	{`{"a": 1} /* why`, Comment, "/*", ""},
	{`{“a”: 1}`, SmartQuotes, "“a”", `{"a": 1}`},
	{"[\"a”,\n1]", SmartQuotes, "”", "[\"a\",\n1]"},
	{`['it\'s "x"']`, SingleQuotes, `'it\'s "x"'`, `["it's \"x\""]`},
	{`{a: 1}`, UnquotedKey, "a", `{"a": 1}`},
	{"{\u3000\"a\": 1}", FullWidthSpace, "\u3000", `{ "a": 1}`},
	{"{\"a\":\u00a0\u200b1}", UnusualSpace, "\u00a0\u200b", `{"a": 1}`},
	{`{"a"：1}`, FullWidthPunctuation, "：", `{"a":1}`},
	{`["a"、"b"]`, FullWidthPunctuation, "、", `["a","b"]`},
	{"[\"a\"\n\"b\"]", MissingComma, "", "[\"a\",\n\"b\"]"},
	{`{"a" 1}`, MissingColon, "", `{"a": 1}`},
	{`{"a": True}`, BadLiteral, "True", `{"a": true}`},
	{`{"a": 01}`, BadLiteral, "01", ""},
	{`["C:\Users"]`, BadEscape, `\`, `["C:\\Users"]`},
	{"[\"a\tb\"]", ControlCharacter, "\t", `["a\tb"]`},
	{"[\"a\n]", UnclosedString, `"a`, ""},
	{`{"a": [1}`, UnclosedBracket, "[", ""},
	{`{"a": }`, MissingValue, `"a"`, ""},
	{`{} x`, UnexpectedText, "x", ""},
	{" \n", Empty, "", ""},
}

func TestEachFaultIsNamedAndRepaired(t *testing.T) {
	for _, fault := range faults {
		problems := Parse(fault.text).Problems
		if len(problems) != 1 {
			t.Errorf("%q: problems %+v, want one", fault.text, problems)
			continue
		}
		problem := problems[0]
		if culprit := fault.text[problem.Start:problem.End]; problem.Cause != fault.cause || culprit != fault.culprit {
			t.Errorf("%q: %q at %q, want %q at %q", fault.text, problem.Cause, culprit, fault.cause, fault.culprit)
		}
		if got := repaired(fault.text); (problem.Repair == nil) != (fault.mended == "") || fault.mended != "" && got != fault.mended {
			t.Errorf("%q: repaired to %q, want %q", fault.text, got, fault.mended)
		}
	}
}

func TestHalfTypedMemberLeavesTheNextAlone(t *testing.T) {
	for _, typed := range []string{`"`, `"san`, `"sandbox"`, `"sandbox":`, `san`} {
		root := Parse("{\n  " + typed + "\n  \"model\": \"x\"\n}").Root
		if len(root.Children) != 2 || root.Children[0].Kind != Missing || root.Get("model").Text() != "x" {
			t.Errorf("after %s: %v", typed, root.Value())
		}
	}
}

func TestLastDuplicateWins(t *testing.T) {
	root := Parse(`{"a": 1, "b": 2, "a": 3}`).Root
	if len(root.Children) != 3 || len(root.Members()) != 2 || root.Get("a").Num != 3 {
		t.Errorf("got %v", root.Value())
	}
}

func TestLimitsStopTheParser(t *testing.T) {
	if tree := Parse(strings.Repeat("[", maxDepth) + strings.Repeat("]", maxDepth)); len(tree.Problems) > 0 {
		t.Errorf("depth %d: %v", maxDepth, tree.Problems)
	}
	for text, cause := range map[string]Cause{strings.Repeat("[", 1e6): TooDeep, "[" + strings.Repeat("x ", 1e6): TooBroken} {
		if tree := Parse(text); !tree.Abandoned || len(tree.Problems) != 1 || tree.Problems[0].Cause != cause {
			t.Errorf("%d problems, want only %q", len(tree.Problems), cause)
		}
	}
}

func TestEncodingsRoundTrip(t *testing.T) {
	const text = "{\"患者\": \"😀\"}\r\n"
	for _, encoding := range []Encoding{UTF8, UTF8BOM, UTF16LE, UTF16BE} {
		if got, found := Decode(string(encoding.Encode(text))); got != text || found != encoding {
			t.Errorf("encoding %d: %q as %d", encoding, got, found)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, fault := range faults {
		f.Add(fault.text)
	}
	f.Add(`{"a": [-1.5e+3, true, null, "\ud83d\ude00\u00e9\ud800\n"], "a": {}}`)
	f.Fuzz(func(t *testing.T, text string) {
		tree := Parse(text)
		if tree.Abandoned {
			return
		}
		tree.Root.Walk(func(n *Node) {
			if n.entryStart() > n.Start || n.Start > n.End || n.End > len(text) {
				t.Fatalf("span %d-%d", n.Start, n.End)
			}
		})
		repaired(text)
		if valid := json.Valid([]byte(text)); valid != (len(tree.Problems) == 0) {
			t.Fatalf("encoding/json says valid=%v, problems: %v", valid, tree.Problems)
		}
		var want any
		if json.Unmarshal([]byte(text), &want) == nil && utf8.ValidString(text) && !reflect.DeepEqual(tree.Root.Value(), want) {
			t.Fatalf("got %#v, want %#v", tree.Root.Value(), want)
		}
	})
}
