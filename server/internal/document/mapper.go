// Package document holds the text of open files and all arithmetic between
// byte offsets and LSP positions.
package document

import (
	"sort"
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
	text    string
	mark    int // length of the byte order mark
	anchors []anchor
	utf8    bool
}

// An anchor is a known position. There is one at the start of each line and
// every anchorGap bytes within it, so a file on one line costs no more to map.
type anchor struct {
	index int
	protocol.Position
}

const anchorGap = 256

// NewMapper indexes text. Any encoding but UTF-8 is taken to be UTF-16.
func NewMapper(text string, encoding protocol.PositionEncodingKind) *Mapper {
	m := &Mapper{text: text, anchors: make([]anchor, 1, strings.Count(text, "\n")+1), utf8: encoding == protocol.PositionEncodingKindUTF8}
	if strings.HasPrefix(text, ByteOrderMark) {
		m.mark = len(ByteOrderMark)
	}
	var last anchor
	start := 0
	// Every kind of line break becomes "\n", with no index changed.
	for line := range strings.Lines(strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", " \n"), "\r", "\n")) {
		content, ended := strings.CutSuffix(line, "\n")
		if len(content) > anchorGap {
			for i := range content {
				if start+i-last.index >= anchorGap {
					last = anchor{start + i, m.advance(last, start+i)}
					m.anchors = append(m.anchors, last)
				}
			}
		}
		if start += len(line); ended {
			last = anchor{start, protocol.Position{Line: last.Line + 1}}
			m.anchors = append(m.anchors, last)
		}
	}
	return m
}

// advance returns the position of an index on the same line as from.
func (m *Mapper) advance(from anchor, index int) protocol.Position {
	if m.utf8 {
		from.Character += uint32(index - from.index)
		return from.Position
	}
	for _, r := range m.text[from.index:index] {
		from.Character += uint32(utf16.RuneLen(r))
	}
	return from.Position
}

// lastAnchor returns the anchor before the first that is beyond the place sought.
func (m *Mapper) lastAnchor(beyond func(anchor) bool) anchor {
	return m.anchors[sort.Search(len(m.anchors), func(i int) bool { return beyond(m.anchors[i]) })-1]
}

// Range returns the range between two offsets.
func (m *Mapper) Range(start, end int) protocol.Range {
	return protocol.Range{Start: m.Position(start), End: m.Position(end)}
}

// Position returns the position of an offset, or the nearest one in the text.
func (m *Mapper) Position(offset int) protocol.Position {
	index := min(max(offset, 0)+m.mark, len(m.text))
	return m.advance(m.lastAnchor(func(a anchor) bool { return a.index > index }), index)
}

// Offset returns the offset of a position. One past the end of its line or of
// the text means that end, and one inside a character means its start.
func (m *Mapper) Offset(position protocol.Position) int {
	return max(m.index(position)-m.mark, 0)
}

func (m *Mapper) index(position protocol.Position) int {
	from := m.lastAnchor(func(a anchor) bool { return Before(position, a.Position) })
	if from.Line < position.Line {
		return len(m.text)
	}
	index := from.index
	for left := int64(position.Character - from.Character); index < len(m.text); {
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

// Before reports whether a comes before b.
func Before(a, b protocol.Position) bool {
	return a.Line < b.Line || a.Line == b.Line && a.Character < b.Character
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
