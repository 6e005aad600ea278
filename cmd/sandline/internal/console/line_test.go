package console

import (
	"strings"
	"testing"
)

func TestOnlyTypedKeysMakeALine(t *testing.T) {
	for keys, want := range map[string]string{
		"y\r":                           "y",
		"ab\x7f\x7f\x7fs\n":             "s",
		"a\x03":                         "",
		"a\x04":                         "",
		"\x1b[?62;4c\x1b[I\x1bOAn\r":    "n",
		"\x1bP1$r\ra\r\aa\r\x1b\\n\r":   "n",
		"\x1b]l\ra\r\an\r":              "n",
		"\x1b_\x1ba\r\x1b\\n\r":         "n",
		"\x1b]never ends a\r\x03":       "",
		strings.Repeat("x", 500) + "\r": strings.Repeat("x", maxLineLength),
	} {
		var editor lineEditor
		for i := range len(keys) {
			if _, done := editor.feed([]byte{keys[i]}); done != (i == len(keys)-1) {
				t.Fatalf("%q: done is %v after %d keys", keys, done, i+1)
			}
		}
		if string(editor.line) != want {
			t.Errorf("%q gives %q, want %q", keys, editor.line, want)
		}
	}
}

// A terminal's reply is never an answer, whatever text it carries.
func FuzzTerminalReply(f *testing.F) {
	f.Add("a\r")
	f.Add("\aa\n\x1ba\r")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "\x1b\\") {
			return // this would end the reply
		}
		var editor lineEditor
		if editor.feed([]byte("\x1bP" + text)); len(editor.line) > 0 {
			t.Errorf("the line is %q", editor.line)
		}
	})
}
