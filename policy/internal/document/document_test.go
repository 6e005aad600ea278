package document

import (
	"testing"

	"sandline/policy/message"
)

func TestTextStaysText(t *testing.T) {
	line := Join(" ", Say(message.Printer{}, message.Join(message.Verbatim("<b>*a*\x1b"), message.Quoted("x`|y"))), Strong("注意:"))
	line = append(line, Text("本文")...)
	for want, w := range map[string]Writer{
		"&lt;b&gt;\\*a\\*\\\\x1b <code>x\\`&#124;y</code> **注意:** 本文\n": &Markdown{},
		"\\<b\\>\\*a\\*\\\\x1b `` x`|y `` **注意:** 本文":                   &Markdown{Editor: true},
	} {
		w.List(nil)
		if w.Paragraph(line); w.String() != want {
			t.Errorf("got  %s\nwant %s", w.String(), want)
		}
	}
	if got, want := htmlLine(line), "&lt;b&gt;*a*\\x1b <code>x`|y</code> <strong>注意:</strong>本文"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
