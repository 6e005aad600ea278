package flags

import (
	"fmt"
	"strings"
	"testing"

	"sandline/policy/internal/jsontree"
)

func wordsOf(line string) []*jsontree.Node {
	words, _ := Words(line, jsontree.Locate(line, &jsontree.Node{End: len(line)}))
	return words
}

func TestParse(t *testing.T) {
	for line, want := range map[string]string{
		`-p "a prompt" --allowed-tools A 'B(c d)' --verbose`: "print[] allowedTools[A|B(c d)] verbose[]",
		`--model=x prompt --resume --tools ""`:               "model[x] resume[] tools[]",
		"--system-prompt --bare \\\n --new a b # --bare":     "system-prompt[--bare] new?[a]",
		`--model ${{ a || 'b c' }} -- --bare`:                "model[${{ a || 'b c' }}]",
		`--agent "a\"\b"c\ d`:                                `agent[a"\bc d]`,
	} {
		var got []string
		for _, flag := range Parse(wordsOf(line)) {
			var args []string
			for _, arg := range flag.Args {
				args = append(args, arg.Str)
			}
			got = append(got, fmt.Sprint(flag.Name, map[bool]string{false: "?"}[flag.Known], "[", strings.Join(args, "|"), "]"))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %s", line, got)
		}
	}
}

func TestCalls(t *testing.T) {
	for script, want := range map[string]string{
		"A=b npx -y @anthropic-ai/claude-code@1 -p x | tee y":   "[@anthropic-ai/claude-code@1 -p x]",
		`if true; then X=$("$HOME/bin/claude" -p ${{ a }}); fi`: `["$HOME/bin/claude" -p ${{ a }}]`,
		"command -v claude; npm i @anthropic-ai/claude-code":    "[]",
		"if ($a) {\n claude -p x\n}":                            "[ claude -p x\n]",
	} {
		calls, err := Calls(script)
		if got := fmt.Sprint(calls); got != want || err != nil {
			t.Errorf("%s: got %q", script, got)
		}
	}
}

func FuzzFlags(f *testing.F) {
	f.Add(`claude --tools "a(b, c) d" ${{ e }} 'f\`)
	f.Fuzz(func(t *testing.T, line string) {
		for _, flag := range Parse(wordsOf(line)) {
			for _, arg := range flag.Args {
				for _, tool := range Tools(line, arg) {
					if tool.Start < arg.Start || tool.End > arg.End || tool.Str == "" {
						t.Fatalf("%+v lies outside %+v", tool, arg)
					}
				}
			}
		}
		calls, _ := Calls(line)
		for _, call := range calls {
			if len(wordsOf(call)) == 0 {
				t.Fatalf("the call %q has no words", call)
			}
		}
	})
}
