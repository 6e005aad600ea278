package shell

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"sandline/policy/message"
)

// scanText looks for characters that a reader and a shell may take differently, and reports
// whether the text outside quotes is plain.
func (w *walker) scanText() (plain bool) {
	if strings.ContainsFunc(w.Source, isMisleading) {
		w.hide(message.New("shell.control-character"))
	}
	if escapesBlank(w.Source) {
		w.hide(message.New("shell.backslash"))
	}
	plain = true
	var quote byte
	for i := 0; i < len(w.Source); i++ {
		switch c := w.Source[i]; {
		case c == '\\' && quote != '\'':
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

// escapesBlank takes no notice of quotes. It lets a line be continued between words.
func escapesBlank(text string) bool {
	for i := 0; i+1 < len(text); i++ {
		if text[i] != '\\' {
			continue
		}
		betweenWords := i == 0 || text[i-1] == ' ' || text[i-1] == '\t'
		if i++; text[i] == ' ' || text[i] == '\t' || text[i] == '\n' && !betweenWords {
			return true
		}
	}
	return strings.HasSuffix(text, `\`) && !strings.HasSuffix(text, `\\`)
}

func isPlainAt(text string, i int) bool {
	startsWord := i == 0 || strings.IndexByte(" \t;|&<>=", text[i-1]) >= 0
	switch text[i] {
	case '\n', '!', '[', ']', '{', '}', '(', ')', '$', '`':
		return false
	case '~', '#':
		return !startsWord
	}
	return text[i] < utf8.RuneSelf && !OneOf(text[i:min(i+2, len(text))], "|&", "&>", ">|")
}
