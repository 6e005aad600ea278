package jsontree

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

func (p *parser) peek() (r rune, size int) {
	if p.done() {
		return 0, 0
	}
	return utf8.DecodeRuneInString(p.text[p.pos:])
}

func (p *parser) skipRune() {
	_, size := p.peek()
	p.pos += size
}

func (p *parser) lineEnd(from int) int {
	if i := strings.IndexAny(p.text[from:], "\r\n"); i >= 0 {
		return from + i
	}
	return len(p.text)
}

// punctuation gives the structural character at hand, in its ASCII form, or 0.
func (p *parser) punctuation() byte {
	switch r, _ := p.peek(); r {
	case '{', '}', '[', ']', ':', ',':
		return byte(r)
	case '｛', '｝', '［', '］', '：', '，':
		return byte(r - ('｛' - '{'))
	case '、':
		return ','
	}
	return 0
}

func (p *parser) takePunctuation() {
	start, mark := p.pos, p.punctuation()
	if p.skipRune(); p.pos-start > 1 {
		p.mend(FullWidthPunctuation, start, p.pos, string(rune(mark)))
	}
}

// skipBlank passes white space, and what people mistake for it.
func (p *parser) skipBlank() {
	for !p.done() {
		switch c := p.text[p.pos]; {
		case c == ' ' || c == '\n' || c == '\t' || c == '\r':
			p.pos++
		case p.atComment():
			p.comment()
		case c == '"' || !p.unusualSpace():
			return
		}
	}
}

func isUnusualSpace(r rune) bool {
	return r == '\v' || r == '\f' || r > unicode.MaxASCII && (unicode.IsSpace(r) || unicode.Is(unicode.Cf, r))
}

func (p *parser) unusualSpace() bool {
	start, cause, plain := p.pos, UnusualSpace, 0
	for r, size := p.peek(); isUnusualSpace(r); r, size = p.peek() {
		if r == '\u3000' {
			cause = FullWidthSpace
		}
		if unicode.IsSpace(r) {
			plain++
		}
		p.pos += size
	}
	if p.pos > start {
		p.mend(cause, start, p.pos, strings.Repeat(" ", plain))
	}
	return p.pos > start
}

func (p *parser) atComment() bool {
	rest := p.text[p.pos:]
	return rest[0] == '#' || strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*")
}

func (p *parser) comment() {
	start := p.pos
	if !strings.HasPrefix(p.text[start:], "/*") {
		p.pos = p.lineEnd(start)
	} else if length := strings.Index(p.text[start+2:], "*/"); length >= 0 {
		p.pos = start + length + 4
	} else {
		// Removing an unclosed comment would remove the rest of the file.
		p.pos = len(p.text)
		p.report(Comment, start, start+2)
		return
	}
	from, to := len(strings.TrimRight(p.text[:start], " \t")), p.pos
	if from == 0 || p.text[from-1] == '\n' {
		// A comment alone on its line takes the line with it.
		if rest, alone := strings.CutPrefix(strings.TrimLeft(p.text[to:], " \t\r"), "\n"); alone {
			to = len(p.text) - len(rest)
		}
	}
	p.record(Problem{Comment, start, p.pos, &Edit{from, to, ""}})
}

// word takes unquoted text, at least one character of it.
func (p *parser) word() string {
	start := p.pos
	for p.skipRune(); !p.done() && p.punctuation() == 0 && !p.atQuote() && !p.atComment(); p.skipRune() {
		if r, _ := p.peek(); unicode.IsSpace(r) || isUnusualSpace(r) {
			break
		}
	}
	return p.text[start:p.pos]
}
