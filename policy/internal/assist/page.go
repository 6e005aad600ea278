// Package assist answers an editor's questions about settings files: what a key or rule means,
// what can be typed, where a value is decided, and how to deny something.
package assist

import (
	"fmt"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/document"
	"sandline/policy/message"
)

// A Page is the text of a hover.
type Page []block

// A block is a paragraph, or else a list.
type block struct {
	paragraph message.Message
	items     []message.Message
}

func (p *Page) add(sentences ...message.Message) {
	*p = append(*p, block{paragraph: message.Join(sentences...)})
}

func (p *Page) list(items ...message.Message) { *p = append(*p, block{items: items}) }

// Markdown writes the page in the printer's language.
func (p Page) Markdown(printer message.Printer) string {
	out := document.Markdown{Editor: true}
	for _, b := range p {
		out.Paragraph(line(printer, b.paragraph))
		items := make([]document.Line, len(b.items))
		for i, item := range b.items {
			items[i] = line(printer, item)
		}
		out.List(items)
	}
	return out.String()
}

// stress stands around the words of an entry that are set in bold. No user's text can hold it,
// since that is always code.
const stress = "**"

func line(printer message.Printer, m message.Message) (l document.Line) {
	strong := false
	for _, span := range printer.Spans(m) {
		if span.Code {
			l = append(l, document.Code(span.Text)...)
			continue
		}
		for i, text := range strings.Split(span.Text, stress) {
			if strong = strong != (i > 0); text != "" && strong {
				l = append(l, document.Strong(text)...)
			} else if text != "" {
				l = append(l, document.Text(text)...)
			}
		}
	}
	return l
}

// whole is a path or host as code. Unlike message.Quoted it is never cut short.
func whole(text string) message.Message {
	return message.New("hover.whole", message.Text("text", text))
}

// place names a value's file and line.
func place(s *config.Settings, v config.Value) message.Message {
	line, _ := v.File.Position(v.Start)
	return whole(fmt.Sprintf("%s:%d", s.Short(v.File.Path), line))
}
