package shell

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// scanText looks for characters that a reader and a shell may take differently, and reports
// whether the text outside quotes is plain.
func (w *walker) scanText() (plain bool) {
	if strings.ContainsFunc(w.Source, isMisleading) {
		w.hide("a control character or an unusual space")
	}
	plain = true
	var quote byte
	for i := 0; i < len(w.Source); i++ {
		switch c := w.Source[i]; {
		case c == '\\' && quote != '\'':
			if quote == 0 && escapesBlank(w.Source, i) {
				w.hide("a backslash before a space or a line break")
			}
			plain = plain && (quote != 0 || !strings.HasPrefix(w.Source[i:], "\\\n"))
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'' || c == '"':
			quote = c
		case strings.HasPrefix(w.Source[i:], "<<"):
			// A here-document's body follows no quoting rules.
			return false
		default:
			plain = plain && isPlainAt(w.Source, i)
		}
	}
	return plain
}

func isMisleading(r rune) bool {
	invisible := '\u200b' <= r && r <= '\u200d' || r == '\ufeff'
	return r != ' ' && r != '\t' && r != '\n' && (unicode.IsControl(r) || unicode.IsSpace(r) || invisible)
}

func escapesBlank(text string, i int) bool {
	if i+1 == len(text) {
		return true
	}
	joinsWords := text[i+1] == '\n' && i > 0 && text[i-1] != ' ' && text[i-1] != '\t'
	return text[i+1] == ' ' || text[i+1] == '\t' || joinsWords
}

func isPlainAt(text string, i int) bool {
	startsWord := i == 0 || strings.IndexByte(" \t;|&<>=", text[i-1]) >= 0
	switch text[i] {
	case '\n', '!', '[', ']', '{', '}', '(', ')', '$', '`':
		return false
	case '~', '#':
		return !startsWord
	}
	return text[i] < utf8.RuneSelf && !strings.HasPrefix(text[i:], "|&") && !strings.HasPrefix(text[i:], "&>")
}
