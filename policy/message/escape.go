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

// EscapeLines splits text into lines, without their line feeds, and escapes each. Tab replaces each tab.
func EscapeLines(text, tab string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, Escape(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", tab)))
	}
	return lines
}

// EscapeForEditor is Escape for a pop-up or a tree in an editor. It keeps line breaks and tabs, and
// breaks up "[text](command:...)", which VS Code would turn into a link.
func EscapeForEditor(text string) string {
	return strings.Map(func(r rune) rune {
		if Unsafe(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "](", "] ("))
}
