package console

const (
	keyInterrupt = 0x03
	keyEnd       = 0x04
	keyBell      = 0x07
	keyBackspace = 0x08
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
	line  []byte
	state sequence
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
		case (key == keyBackspace || key == keyDelete) && len(e.line) > 0:
			e.line = e.line[:len(e.line)-1]
			echo += "\b \b"
		case key >= ' ' && key < keyDelete && len(e.line) < maxLineLength:
			e.line = append(e.line, key)
			echo += string(rune(key))
		}
	}
	return echo, false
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
