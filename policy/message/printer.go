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

// Text gives the message as plain text, with code in backquotes.
func (p Printer) Text(m Message) string {
	var text strings.Builder
	for _, span := range p.expand(nil, m) {
		if span.Code {
			span.Text = "`" + span.Text + "`"
		}
		text.WriteString(span.Text)
	}
	return p.mask(text.String())
}

// Spans gives the message as stretches of prose and code. None is escaped for any format.
func (p Printer) Spans(m Message) []Span {
	spans := p.expand(nil, m)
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

func (p Printer) expand(spans []Span, m Message) []Span {
	rest, found := p.Language.entry(m.ID)
	if !found {
		return add(spans, m.ID, false)
	}
	for inCode := false; ; {
		at := strings.IndexAny(rest, "{`")
		if at < 0 {
			return add(spans, rest, inCode)
		}
		spans = add(spans, rest[:at], inCode)
		switch rest = rest[at:]; {
		case rest[0] == '`':
			inCode, rest = !inCode, rest[1:]
		case strings.HasPrefix(rest, "{{"):
			spans, rest = add(spans, "{", inCode), rest[2:]
		default:
			var field string
			field, rest, _ = strings.Cut(rest[1:], "}")
			spans = p.fill(spans, m, field, inCode)
		}
	}
}

func (p Printer) fill(spans []Span, m Message, field string, inCode bool) []Span {
	name, forms, agrees := strings.Cut(field, "|")
	i := slices.IndexFunc(m.args, func(arg Arg) bool { return arg.name == name })
	if i < 0 {
		return add(spans, "{"+field+"}", inCode)
	}
	arg := m.args[i]
	switch {
	case agrees:
		one, many, _ := strings.Cut(forms, "|")
		if arg.text == "1" || len(arg.parts) == 1 {
			return add(spans, one, inCode)
		}
		return add(spans, many, inCode)
	case arg.kind == textArg:
		return add(spans, arg.text, inCode)
	case arg.kind == codeArg:
		return append(spans, Span{p.Shorten(arg.text), true})
	case arg.kind == sentencesArg:
		return p.sentences(spans, arg.parts)
	}
	return p.list(spans, arg.parts, arg.kind)
}

func (p Printer) sentences(spans []Span, parts []Message) []Span {
	first := true
	for _, part := range parts {
		if part.IsZero() {
			continue
		}
		if !first && p.Language != Japanese {
			spans = add(spans, " ", false)
		}
		spans, first = p.expand(spans, part), false
	}
	return spans
}

func (p Printer) list(spans []Span, items []Message, kind argKind) []Span {
	const most = 3
	more := 0
	if kind == shortListArg && len(items) > most+1 {
		items, more = items[:most], len(items)-most
	}
	for i, item := range items {
		switch {
		case i == 0:
			spans = p.expand(spans, item)
		case i == len(items)-1 && kind == choicesArg:
			spans = p.expand(spans, New("common.last-choice", Part("item", item)))
		case i == len(items)-1 && more == 0:
			spans = p.expand(spans, New("common.last-item", Part("item", item)))
		default:
			spans = p.expand(spans, New("common.next-item", Part("item", item)))
		}
	}
	if more > 0 {
		spans = p.expand(spans, New("common.more-items", Number("count", more)))
	}
	return spans
}

// add joins text to the span before it where it can, so that masking sees a name with its value.
func add(spans []Span, text string, code bool) []Span {
	switch last := len(spans) - 1; {
	case text == "":
	case last >= 0 && spans[last].Code == code:
		spans[last].Text += text
	default:
		spans = append(spans, Span{text, code})
	}
	return spans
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
