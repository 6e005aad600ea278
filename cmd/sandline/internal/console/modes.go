package console

import (
	"bytes"
	"strings"

	"sandline/policy/message"
)

// A line editor, such as a shell's, turns bracketed paste on for as long as it waits for a line.
const (
	startEditing = "\x1b[?2004h"
	stopEditing  = "\x1b[?2004l"
)

// modes is what a command has last done with the screen, the cursor and the keyboard.
type modes struct {
	alternate, hidden, editing bool
	tail                       []byte // the end of the last write, which may hold half a sequence
}

func (m *modes) follow(output []byte) (showsCursor bool) {
	data := append(m.tail, output...)
	if bytes.Contains(data, []byte("\x1b[?")) {
		m.alternate = lastOf(data, enterAlternate, leaveAlternate, m.alternate)
		m.hidden = lastOf(data, hideCursor, showCursor, m.hidden)
		m.editing = lastOf(data, startEditing, stopEditing, m.editing)
		showsCursor = bytes.Contains(data, []byte(showCursor))
	}
	m.tail = append(data[:0], data[max(len(data)-len(enterAlternate)+1, 0):]...)
	return showsCursor
}

// lastOf tells whether on came after off in the data. With neither, the state stays as it was.
func lastOf(data []byte, on, off string, was bool) bool {
	at, offAt := bytes.LastIndex(data, []byte(on)), bytes.LastIndex(data, []byte(off))
	return at > offAt || at == offAt && was
}

// maxPromptLine is more than a prompt and the editing of one line take.
const maxPromptLine = 16 << 10

// A promptLine is the output since the last line break. Written again, it shows the prompt with what
// has been typed, and leaves the cursor in its place.
type promptLine struct {
	output  []byte
	tooLong bool
}

func (p *promptLine) follow(output []byte) {
	if last := bytes.LastIndexByte(output, '\n'); last >= 0 {
		p.output, p.tooLong, output = p.output[:0], false, output[last+1:]
	}
	if p.tooLong = p.tooLong || len(p.output)+len(output) > maxPromptLine; !p.tooLong {
		p.output = append(p.output, output...)
	}
}

// redraw gives the line without the sequences that would do more than draw, and the columns that it takes.
func (p *promptLine) redraw() (text string, width int) {
	if p.tooLong {
		return "", maxPromptLine
	}
	var drawn strings.Builder
	state, start, column, output := outside, 0, 0, string(p.output)
	for i, r := range output {
		if state == outside && r != keyEscape {
			switch drawn.WriteRune(r); {
			case r == '\r':
				column = 0
			case r == keyBackspace:
				column--
			case r >= ' ':
				column += message.Width(string(r))
			}
			width = max(width, column)
			continue
		}
		if state == outside {
			start = i
		}
		if state = state.next(output[i]); state == outside && onlyDraws(output[start:i+1]) {
			drawn.WriteString(output[start : i+1])
		}
	}
	return drawn.String(), width
}

// onlyDraws knows colours, moves, erasures and the marks around a prompt.
func onlyDraws(sequence string) bool {
	if rest, isCommand := strings.CutPrefix(sequence, "\x1b]"); isCommand {
		_, mark, _ := strings.Cut(rest, "33;")
		return len(rest)-len(mark) == len("133;") && strings.IndexAny(mark, "AB") == 0
	}
	return sequence == "\x1b(" || strings.HasPrefix(sequence, "\x1b[") && strings.ContainsAny(sequence[len(sequence)-1:], "mABCDGJKPX@")
}
