// Package document holds the text of open files and all arithmetic between
// byte offsets and LSP positions.
package document

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"
)

// ByteOrderMark starts the text that some editors send.
const ByteOrderMark = "\uFEFF"

// A Mapper converts between offsets and positions in one text. Offsets leave
// out a leading byte order mark, as the policy's do; positions count it, since
// an editor that sends one counts it too.
type Mapper struct {
	text   string
	mark   int   // length of the byte order mark
	starts []int // where each line starts in text
	utf8   bool
}

// NewMapper indexes text. Any encoding but UTF-8 is taken to be UTF-16.
func NewMapper(text string, encoding protocol.PositionEncodingKind) *Mapper {
	m := &Mapper{text: text, starts: make([]int, 1, strings.Count(text, "\n")+1), utf8: encoding == protocol.PositionEncodingKindUTF8}
	if strings.HasPrefix(text, ByteOrderMark) {
		m.mark = len(ByteOrderMark)
	}
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i+1:], "\n") {
			m.starts = append(m.starts, i+1)
		}
	}
	return m
}

// Range returns the range between two offsets.
func (m *Mapper) Range(start, end int) protocol.Range {
	return protocol.Range{Start: m.Position(start), End: m.Position(end)}
}

// Position returns the position of an offset, or the nearest one in the text.
func (m *Mapper) Position(offset int) protocol.Position {
	index := min(max(offset, 0)+m.mark, len(m.text))
	line, exact := slices.BinarySearch(m.starts, index)
	if !exact {
		line--
	}
	before := m.text[m.starts[line]:index]
	width := len(before)
	if !m.utf8 {
		width = 0
		for _, r := range before {
			width += utf16.RuneLen(r)
		}
	}
	return protocol.Position{Line: uint32(line), Character: uint32(width)}
}

// Offset returns the offset of a position. One past the end of its line or of
// the text means that end, and one inside a character means its start.
func (m *Mapper) Offset(position protocol.Position) int {
	return max(m.index(position)-m.mark, 0)
}

func (m *Mapper) index(position protocol.Position) int {
	if position.Line >= uint32(len(m.starts)) {
		return len(m.text)
	}
	index := m.starts[position.Line]
	for left := int64(position.Character); index < len(m.text); {
		r, size := utf8.DecodeRuneInString(m.text[index:])
		if m.utf8 {
			left -= int64(size)
		} else {
			left -= int64(utf16.RuneLen(r))
		}
		if left < 0 || r == '\n' || r == '\r' {
			break
		}
		index += size
	}
	return index
}

// Apply returns text after the changes of one didChange notification.
func Apply(text string, changes []protocol.TextDocumentContentChangeEvent, encoding protocol.PositionEncodingKind) string {
	for _, change := range changes {
		switch change := change.(type) {
		case *protocol.TextDocumentContentChangeWholeDocument:
			text = change.Text
		case *protocol.TextDocumentContentChangePartial:
			m := NewMapper(text, encoding)
			start, end := m.index(change.Range.Start), m.index(change.Range.End)
			text = text[:min(start, end)] + change.Text + text[max(start, end):]
		}
	}
	return text
}
