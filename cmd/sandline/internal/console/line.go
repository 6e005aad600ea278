package console

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"sandline/policy/message"
)

const (
	keyInterrupt = 0x03
	keyEnd       = 0x04
	keyBell      = 0x07
	keyBackspace = 0x08
	keyKillLine  = 0x15
	keyEscape    = 0x1b
	keyDelete    = 0x7f

	maxLineLength = 40
)

// sequence is how far into an escape sequence the input is.
type sequence int

const (
	outside      sequence = iota
	afterEscape           // ESC
	inControl             // ESC [ or ESC O, up to a final letter
	inCommand             // ESC ], up to BEL or ESC \
	inString              // ESC P and the like, up to ESC \
	stringEscape          // ESC within either of the last two
)

// lineEditor gathers one typed line. It drops escape sequences whole, because
// a command can make the terminal send them, with text of its choice inside.
type lineEditor struct {
	line    []rune
	partial []byte // the start of a character
	state   sequence
}

// feed takes keys, or none at the end of input, and returns what to echo.
func (e *lineEditor) feed(keys []byte) (echo string, done bool) {
	if len(keys) == 0 {
		keys = []byte{keyEnd}
	}
	for _, key := range keys {
		switch {
		case key == keyInterrupt || key == keyEnd:
			e.line = nil
			return echo + "\n", true
		case e.state != outside || key == keyEscape:
			e.state = e.state.next(key)
		case key == '\r' || key == '\n':
			return echo + "\n", true
		case key == keyBackspace || key == keyDelete:
			echo += e.erase(max(len(e.line)-1, 0))
		case key == keyKillLine:
			echo += e.erase(0)
		default:
			echo += e.add(key)
		}
	}
	return echo, false
}

func (e *lineEditor) erase(from int) (echo string) {
	echo, e.line = strings.Repeat("\b \b", message.Width(string(e.line[from:]))), e.line[:from]
	return echo
}

func (e *lineEditor) add(key byte) (echo string) {
	if e.partial = append(e.partial, key); !utf8.FullRune(e.partial) {
		return ""
	}
	r, _ := utf8.DecodeLastRune(e.partial)
	if e.partial = nil; r == utf8.RuneError || !unicode.IsGraphic(r) || len(e.line) == maxLineLength {
		return ""
	}
	e.line = append(e.line, r)
	return string(r)
}

// word gives the line in lower case, with the full-width letters of a Japanese keyboard as ASCII.
func (e *lineEditor) word() string {
	return strings.ToLower(strings.TrimSpace(strings.Map(func(r rune) rune {
		if r >= '！' && r <= '～' {
			return r - '！' + '!'
		}
		return r
	}, string(e.line))))
}

func (s sequence) next(key byte) sequence {
	switch s {
	case outside:
		return afterEscape
	case afterEscape:
		return sequenceOpenedBy(key)
	case inControl:
		if key >= '@' && key <= '~' {
			return outside
		}
	case inCommand, inString:
		if key == keyEscape {
			return stringEscape
		}
		if key == keyBell && s == inCommand {
			return outside
		}
	case stringEscape:
		if key == '\\' {
			return outside
		}
		return inString
	}
	return s
}

func sequenceOpenedBy(key byte) sequence {
	switch key {
	case keyEscape:
		return afterEscape
	case '[', 'O':
		return inControl
	case ']':
		return inCommand
	case 'P', 'X', '^', '_':
		return inString
	}
	return outside
}
