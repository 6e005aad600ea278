package message

import (
	"strconv"
	"strings"
	"unicode"
)

// Unsafe reports whether a character could move the cursor, recolour or reorder a line, or hide in it.
// Joiners are left alone, since scripts and emoji need them.
func Unsafe(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxASCII && r != '\u200c' && r != '\u200d' && unicode.In(r, unicode.Cf, unicode.Zl, unicode.Zp)
}

// Escaped words a message so that it is safe to print on a terminal.
func (p Printer) Escaped(m Message) string { return Escape(p.Text(m)) }

// Escape spells out the Unsafe characters, as in "\x1b" and "\u202e".
func Escape(text string) string {
	if !strings.ContainsFunc(text, Unsafe) {
		return strings.ToValidUTF8(text, "\ufffd")
	}
	var out strings.Builder
	for _, r := range text {
		if Unsafe(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
