package message

import (
	"slices"
	"strings"
	"unicode/utf8"

	"sandline/policy/internal/secret"
)

// A Printer turns messages into text with secrets masked. The zero Printer writes English.
type Printer struct {
	Language Language
	// Hide, if set, masks secrets that cannot be told by their look, such as a snapshot's own.
	Hide func(string) string
}

// A Span is a stretch of a message, for formats that mark up code in their own way.
type Span struct {
	Text string
	Code bool
}

// A piece is a stretch of an entry, or an argument. It continues the span before it if both are
// prose or both code, so that masking sees a name with its value, unless it stands apart.
type piece struct {
	Span
	apart bool
}

func opensSpan(pieces []piece, i int) bool {
	return i == 0 || pieces[i].apart || pieces[i].Code != pieces[i-1].Code
}

// Text gives the message as plain text, with code in backquotes.
func (p Printer) Text(m Message) string {
	var text []byte
	pieces := p.expand(nil, m)
	for i, piece := range pieces {
		if piece.Code && opensSpan(pieces, i) {
			text = append(text, '`')
		}
		text = append(text, piece.Text...)
		if piece.Code && (i+1 == len(pieces) || opensSpan(pieces, i+1)) {
			text = append(text, '`')
		}
	}
	return p.mask(string(text))
}

// Spans gives the message as stretches of prose and code. None is escaped for any format.
func (p Printer) Spans(m Message) []Span {
	var spans []Span
	pieces := p.expand(nil, m)
	for i, piece := range pieces {
		if opensSpan(pieces, i) {
			spans = append(spans, piece.Span)
		} else {
			spans[len(spans)-1].Text += piece.Text
		}
	}
	for i := range spans {
		spans[i].Text = p.mask(spans[i].Text)
	}
	return spans
}

func (p Printer) mask(text string) string {
	if p.Hide != nil {
		text = p.Hide(text)
	}
	return secret.Mask(text)
}

func (p Printer) expand(pieces []piece, m Message) []piece {
	rest, found := p.Language.entry(m.ID)
	if !found {
		return add(pieces, m.ID, false)
	}
	for inCode := false; ; {
		at := strings.IndexAny(rest, "{`")
		if at < 0 {
			return add(pieces, rest, inCode)
		}
		pieces = add(pieces, rest[:at], inCode)
		switch rest = rest[at:]; {
		case rest[0] == '`':
			inCode, rest = !inCode, rest[1:]
		case strings.HasPrefix(rest, "{{"):
			pieces, rest = add(pieces, "{", inCode), rest[2:]
		default:
			var field string
			field, rest, _ = strings.Cut(rest[1:], "}")
			pieces = p.fill(pieces, m, field, inCode)
		}
	}
}

func (p Printer) fill(pieces []piece, m Message, field string, inCode bool) []piece {
	name, forms, agrees := strings.Cut(field, "|")
	i := slices.IndexFunc(m.args, func(arg Arg) bool { return arg.name == name })
	if i < 0 {
		return add(pieces, "{"+field+"}", inCode)
	}
	arg := m.args[i]
	switch {
	case agrees:
		one, many, _ := strings.Cut(forms, "|")
		if arg.text == "1" || len(arg.parts) == 1 {
			return add(pieces, one, inCode)
		}
		return add(pieces, many, inCode)
	case arg.kind == textArg:
		return add(pieces, arg.text, inCode)
	case arg.kind == codeArg:
		return append(pieces, piece{Span{p.Shorten(arg.text), true}, true})
	case arg.kind == sentencesArg:
		return p.sentences(pieces, arg.parts)
	}
	return p.list(pieces, arg.parts, arg.kind)
}

func (p Printer) sentences(pieces []piece, parts []Message) []piece {
	first := true
	for _, part := range parts {
		if part.IsZero() {
			continue
		}
		if !first && p.Language != Japanese {
			pieces = add(pieces, " ", false)
		}
		pieces, first = p.expand(pieces, part), false
	}
	return pieces
}

func (p Printer) list(pieces []piece, items []Message, kind argKind) []piece {
	const most = 3
	more := 0
	if kind == shortListArg && len(items) > most+1 {
		items, more = items[:most], len(items)-most
	}
	for i, item := range items {
		switch {
		case i == 0:
			pieces = p.expand(pieces, item)
		case i == len(items)-1 && kind == choicesArg:
			pieces = p.expand(pieces, New("common.last-choice", Part("item", item)))
		case i == len(items)-1 && more == 0:
			pieces = p.expand(pieces, New("common.last-item", Part("item", item)))
		default:
			pieces = p.expand(pieces, New("common.next-item", Part("item", item)))
		}
	}
	if more > 0 {
		pieces = p.expand(pieces, New("common.more-items", Number("count", more)))
	}
	return pieces
}

func add(pieces []piece, text string, code bool) []piece {
	if text == "" {
		return pieces
	}
	return append(pieces, piece{Span: Span{text, code}})
}

const longestQuote = 90

// Shorten fits a user's text into a line. It masks first, since half a secret would not be recognised.
func (p Printer) Shorten(text string) string {
	if len(text) > longestQuote {
		text = p.mask(text)
	}
	if len(text) <= longestQuote {
		return text
	}
	end := longestQuote
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "…"
}
