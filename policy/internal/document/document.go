// Package document writes one page as Markdown or HTML. Whatever text it is given stays text.
package document

import (
	"fmt"
	"slices"
	"strings"

	"sandline/policy/message"
)

// Span is a stretch of text in one style.
type Span struct {
	text  string
	style style
	tone  Tone
}

type style uint8

const (
	plain style = iota
	code
	strong
	quiet
	badge
	lineBreak
)

// Tone is the colour of a badge. The badge's words must say the same.
type Tone string

const (
	Good    Tone = "good"
	Caution Tone = "caution"
	Danger  Tone = "danger"
	Neutral Tone = "neutral"
	// Granted is for access that is open on purpose.
	Granted Tone = "granted"
)

// Line is a run of spans: a paragraph, a list's item or a table's cell.
type Line []Span

// Text is plain text.
func Text(text string) Line { return Line{{text: text}} }

// Code is text from a settings file, a path or a command.
func Code(text string) Line { return Line{{text: text, style: code}} }

// Strong is text that stands out.
func Strong(text string) Line { return Line{{text: text, style: strong}} }

// Quiet is text that steps back.
func Quiet(text string) Line { return Line{{text: text, style: quiet}} }

// Badge is a status in a word or two.
func Badge(tone Tone, text string) Line { return Line{{text: text, style: badge, tone: tone}} }

// Say gives a message in the printer's language, with its code marked as code.
func Say(p message.Printer, m message.Message) Line {
	var line Line
	for _, span := range p.Spans(m) {
		if span.Code {
			line = append(line, Code(span.Text)...)
		} else {
			line = append(line, Text(span.Text)...)
		}
	}
	return line
}

// Strong makes the line's prose stand out.
func (l Line) Strong() Line { return l.restyled(strong) }

// Quiet makes the line's prose step back.
func (l Line) Quiet() Line { return l.restyled(quiet) }

func (l Line) restyled(to style) Line {
	line := slices.Clone(l)
	for i := range line {
		if line[i].style == plain {
			line[i].style = to
		}
	}
	return line
}

// Prose is text in which `backquotes` mark code.
func Prose(text string) Line {
	parts := strings.Split(text, "`")
	if len(parts)%2 == 0 {
		return Text(text)
	}
	line := make(Line, len(parts))
	for i, part := range parts {
		line[i] = Span{text: part, style: []style{plain, code}[i%2]}
	}
	return line
}

// Join strings together the lines that are not empty.
func Join(separator string, lines ...Line) Line {
	var joined Line
	for _, line := range lines {
		if len(line) == 0 || len(line) == 1 && line[0].text == "" {
			continue
		}
		if len(joined) > 0 {
			joined = append(joined, Span{text: separator})
		}
		joined = append(joined, line...)
	}
	return joined
}

// Stack puts the lines that are not empty one below another, where the format can do so in a cell.
func Stack(lines ...Line) (stacked Line) {
	for _, line := range lines {
		if line = Join("", line); len(line) > 0 && len(stacked) > 0 {
			stacked = append(stacked, Span{text: " · ", style: lineBreak})
		}
		stacked = append(stacked, line...)
	}
	return stacked
}

// Writer adds blocks to a page in one format.
type Writer interface {
	Heading(level int, text string)
	Paragraph(Line)
	// Callout is a paragraph that a reader must not miss.
	Callout(Tone, Line)
	List([]Line)
	Table(head []string, rows [][]Line)
	// Figure adds trusted SVG, where the format can show it.
	Figure(svg string)
	// NewPage ends a part that is to be printed by itself.
	NewPage()
	String() string
}

// Escape makes text safe inside an HTML or SVG element or a quoted attribute.
func Escape(text string) string { return replaceEach(message.Escape(text), `&<>"'`, entity) }

func entity(c rune) string {
	switch c {
	case '<':
		return "&lt;"
	case '>':
		return "&gt;"
	case '&':
		return "&amp;"
	}
	return fmt.Sprintf("&#%d;", c)
}

func replaceEach(text, special string, spell func(rune) string) string {
	if !strings.ContainsAny(text, special) {
		return text
	}
	var b strings.Builder
	for _, c := range text {
		if strings.ContainsRune(special, c) {
			b.WriteString(spell(c))
		} else {
			b.WriteRune(c)
		}
	}
	return b.String()
}
