// Package markdown turns our Markdown into text for editors that cannot draw it.
package markdown

import "strings"

// Plain removes the markup that our pages use: code spans, bold and escapes.
// What stands in a code span is kept exactly, since it is often a user's rule.
func Plain(text string) string {
	var plain strings.Builder
	for text != "" {
		switch {
		case text[0] == '\\' && len(text) > 1:
			plain.WriteByte(text[1])
			text = text[2:]
		case strings.HasPrefix(text, "**"):
			text = text[2:]
		case text[0] == '`':
			rest := strings.TrimLeft(text, "`")
			var code string
			code, text, _ = strings.Cut(rest, text[:len(text)-len(rest)])
			plain.WriteString(unpadded(code))
		default:
			plain.WriteByte(text[0])
			text = text[1:]
		}
	}
	return plain.String()
}

func unpadded(code string) string {
	if len(code) > 1 && code[0] == ' ' && code[len(code)-1] == ' ' {
		return code[1 : len(code)-1]
	}
	return code
}
