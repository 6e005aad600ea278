package message

import (
	"strconv"
	"strings"
	"unicode"
)

// Unsafe reports whether a character could move the cursor, recolour or reorder a line.
func Unsafe(r rune) bool {
	return unicode.IsControl(r) || r >= 0x061c && (unicode.Is(unicode.Bidi_Control, r) || r == '\u2028' || r == '\u2029')
}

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
