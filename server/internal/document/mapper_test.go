package document

import (
	"strings"
	"testing"

	"go.lsp.dev/protocol"
)

const (
	narrow = protocol.PositionEncodingKindUTF8
	wide   = protocol.PositionEncodingKindUTF16
)

func at(line, character uint32) protocol.Position {
	return protocol.Position{Line: line, Character: character}
}

func TestPositionsOfTheBar(t *testing.T) {
	for _, test := range []struct {
		text         string
		narrow, wide protocol.Position
	}{
		{"|", at(0, 0), at(0, 0)},
		{"日🙂|", at(0, 7), at(0, 3)},
		{"a\r\nb\rc\né|\n", at(3, 2), at(3, 1)},
		{"\n" + strings.Repeat("a🙂", 200) + "|", at(1, 1000), at(1, 600)},
		{"a\n|", at(1, 0), at(1, 0)},
		{"\uFEFFa|", at(0, 4), at(0, 2)},
		{"\uFEFFa\nb|", at(1, 1), at(1, 1)},
	} {
		offset := strings.Index(strings.TrimPrefix(test.text, ByteOrderMark), "|")
		for encoding, want := range map[protocol.PositionEncodingKind]protocol.Position{narrow: test.narrow, wide: test.wide} {
			m := NewMapper(test.text, encoding)
			if m.Position(offset) != want || m.Offset(want) != offset {
				t.Errorf("%q in %s: %v and %d, want %v and %d", test.text, encoding, m.Position(offset), m.Offset(want), want, offset)
			}
		}
	}
}

func TestImpossiblePositionsAreClamped(t *testing.T) {
	m := NewMapper("a🙂\r\nb", wide)
	for position, want := range map[protocol.Position]int{at(0, 2): 1, at(0, 99): 5, at(1, 1<<31): 8, at(9, 0): 8} {
		if got := m.Offset(position); got != want {
			t.Errorf("%v is offset %d, want %d", position, got, want)
		}
	}
}

func TestALongLineEndsBeforeItsCarriageReturn(t *testing.T) {
	if got := NewMapper(strings.Repeat("a", anchorGap)+"\r\n", wide).Offset(at(0, 999)); got != anchorGap {
		t.Errorf("got %d", got)
	}
}

func TestChangesBuildOnEachOther(t *testing.T) {
	got := Apply("old", []protocol.TextDocumentContentChangeEvent{
		&protocol.TextDocumentContentChangeWholeDocument{Text: "🙂a\nb"},
		&protocol.TextDocumentContentChangePartial{Range: protocol.Range{Start: at(0, 2), End: at(1, 0)}, Text: "\n\n"},
		&protocol.TextDocumentContentChangePartial{Range: protocol.Range{Start: at(2, 1), End: at(2, 0)}, Text: "c"},
	}, wide)
	if want := "🙂\n\nc"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add("\uFEFFa🙂\r\n日\r\xff\n")
	f.Fuzz(func(t *testing.T, text string) {
		body := strings.TrimPrefix(text, ByteOrderMark)
		for _, encoding := range []protocol.PositionEncodingKind{narrow, wide} {
			m := NewMapper(text, encoding)
			for offset := range body {
				splitsLineEnd := offset > 0 && strings.HasPrefix(body[offset-1:], "\r\n")
				if got := m.Offset(m.Position(offset)); got != offset && !splitsLineEnd {
					t.Fatalf("%s: offset %d came back as %d", encoding, offset, got)
				}
			}
		}
	})
}
