package markdown

import (
	"strings"
	"testing"
)

func TestPlain(t *testing.T) {
	for markdown, want := range map[string]string{
		"**Denies** `Read(**/.env)`.\n\n- 日本": "Denies Read(**/.env).\n\n- 日本",
		"`` Bash(`id`) `` and `a\\b`":         "Bash(`id`) and a\\b",
		`a \*\* \[b\] \\`:                     `a ** [b] \`,
		"`unfinished":                         "unfinished",
	} {
		if got := Plain(markdown); got != want {
			t.Errorf("Plain(%q) = %q, want %q", markdown, got, want)
		}
	}
}

func FuzzCodeIsKept(f *testing.F) {
	f.Add("Read(**/`x`\\)")
	f.Fuzz(func(t *testing.T, text string) {
		Plain(text)
		fence := strings.Repeat("`", len(text)+1)
		if got := Plain(fence + " " + text + " " + fence); got != text {
			t.Errorf("%q became %q", text, got)
		}
	})
}
