package jsontree

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	smartDouble = "“”„＂"
	smartSingle = "‘’"
)

func (p *parser) atQuote() bool {
	r, _ := p.peek()
	return r == '"' || r == '\'' || r >= utf8.RuneSelf && strings.ContainsRune(smartDouble+smartSingle, r)
}

// quoted reads a string in any kind of quotes. An open string ends with its line.
func (p *parser) quoted() *Node {
	n := p.node(String)
	opener, size := p.peek()
	p.pos += size
	if opener == '"' {
		p.straight(n)
	} else {
		p.misquoted(n, opener)
	}
	n.End = p.pos
	return n
}

func (p *parser) straight(n *Node) {
	start, plain := p.pos, true
	for ; p.pos < len(p.text); p.pos++ {
		c := p.text[p.pos]
		if c == '"' || c == '\n' || c == '\r' {
			break
		}
		plain = plain && c >= ' ' && c != '\\'
		if c == '\\' && p.pos+1 < len(p.text) && p.text[p.pos+1] >= ' ' {
			p.pos++
		}
	}
	end := p.pos
	if p.pos < len(p.text) && p.text[p.pos] == '"' {
		p.pos++
	} else if i := strings.LastIndexAny(p.text[start:end], smartDouble); i >= 0 {
		end, p.pos = start+i, start+i
		p.skipRune()
		p.mend(SmartQuotes, end, p.pos, `"`)
	} else {
		n.Unclosed = true
		p.report(UnclosedString, n.Start, end)
	}
	if n.Str = p.text[start:end]; !plain {
		n.Str = p.unescape(start, end, hasDrive(p.text[start:end]) && hasBadEscape(p.text[start:end]))
	}
}

func (p *parser) misquoted(n *Node, opener rune) {
	cause, closers := SmartQuotes, smartDouble+`"`
	if opener == '\'' {
		cause, closers = SingleQuotes, "'"
	} else if strings.ContainsRune(smartSingle, opener) {
		closers = smartSingle + "'"
	}
	start := p.pos
	for r, size := p.peek(); size > 0 && r != '\n' && r != '\r'; r, size = p.peek() {
		end := p.pos
		p.pos += size
		if next, _ := p.peek(); r == '\\' && next >= ' ' {
			p.skipRune()
		} else if strings.ContainsRune(closers, r) {
			// The repair rewrites the whole string, so faults inside it need no report of their own.
			inner := parser{text: strings.ReplaceAll(p.text[start:end], `\'`, "'")}
			n.Str = inner.unescape(0, len(inner.text), hasDrive(inner.text))
			p.mend(cause, n.Start, p.pos, Quote(n.Str))
			return
		}
	}
	n.Str, n.Unclosed = p.text[start:p.pos], true
	p.report(UnclosedString, n.Start, p.pos)
}

// hasDrive reports whether text holds a Windows path, as in C:\Users.
func hasDrive(text string) bool { return strings.Contains(text, `:\`) }

func hasBadEscape(text string) bool {
	p := parser{text: text}
	p.unescape(0, len(text), false)
	return slices.ContainsFunc(p.problems, func(problem Problem) bool { return problem.Cause == BadEscape })
}

// unescape decodes a string's text. In a path that was pasted as it is, the \t of \tom is no tab.
func (p *parser) unescape(start, end int, pasted bool) string {
	var out strings.Builder
	for i := start; i < end; {
		c, size := p.text[i], 1
		if c != '\\' {
			if c < ' ' {
				p.mend(ControlCharacter, i, i+1, escapeControl(c))
			}
			out.WriteByte(c)
		} else if r, length := readEscape(p.text[i:end]); length > 0 && (!pasted || length == 2 && (r == '"' || r == '\\')) {
			out.WriteRune(r)
			size = length
		} else {
			p.mend(BadEscape, i, i+1, `\\`)
			out.WriteByte(c)
		}
		i += size
	}
	return out.String()
}

// readEscape decodes the escape that text begins with. Its length is 0 if there is none.
func readEscape(text string) (r rune, length int) {
	if len(text) >= 2 {
		if i := strings.IndexByte(`"\/bfnrt`, text[1]); i >= 0 {
			return rune("\"\\/\b\f\n\r\t"[i]), 2
		}
	}
	first, ok := readCodeUnit(text)
	if !ok {
		return 0, 0
	}
	if second, ok := readCodeUnit(text[6:]); ok {
		if pair := utf16.DecodeRune(first, second); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return first, 6
}

func readCodeUnit(text string) (rune, bool) {
	if len(text) < 6 || !strings.HasPrefix(text, `\u`) {
		return 0, false
	}
	unit, err := strconv.ParseUint(text[2:6], 16, 16)
	return rune(unit), err == nil
}

func escapeControl(c byte) string {
	if i := strings.IndexByte("\b\f\n\r\t", c); i >= 0 {
		return `\` + "bfnrt"[i:i+1]
	}
	return fmt.Sprintf(`\u%04x`, c)
}

// Quote writes text as a JSON string, escaping only what JSON demands.
func Quote(text string) string {
	var out strings.Builder
	out.WriteByte('"')
	for _, c := range []byte(text) {
		switch {
		case c == '"' || c == '\\':
			out.WriteByte('\\')
			out.WriteByte(c)
		case c < ' ':
			out.WriteString(escapeControl(c))
		default:
			out.WriteByte(c)
		}
	}
	out.WriteByte('"')
	return out.String()
}
