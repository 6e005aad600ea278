package document

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"sandline/policy/message"
)

// Markdown writes GitHub's dialect. Its zero value is ready to use.
type Markdown struct {
	// Editor leaves out HTML tags, which an editor's hover would show as they are, and the final newline.
	Editor bool

	blocks []string
}

func (m *Markdown) add(block string) {
	if block != "" {
		m.blocks = append(m.blocks, block)
	}
}

func (m *Markdown) String() string {
	if m.Editor {
		return strings.Join(m.blocks, "\n\n")
	}
	return strings.Join(m.blocks, "\n\n") + "\n"
}

func (m *Markdown) Heading(level int, text string) {
	m.add(strings.Repeat("#", level) + " " + m.text(text))
}

func (m *Markdown) Paragraph(line Line) { m.add(m.line(line)) }

func (m *Markdown) Callout(_ Tone, line Line) { m.add("> " + m.line(line)) }

func (m *Markdown) List(items []Line) {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = "- " + m.line(item)
	}
	m.add(strings.Join(lines, "\n"))
}

func (m *Markdown) Table(head []string, rows [][]Line) {
	var b strings.Builder
	for _, title := range head {
		b.WriteString("| " + m.text(title) + " ")
	}
	b.WriteString("|\n" + strings.Repeat("|---", len(head)) + "|")
	for _, row := range rows {
		b.WriteByte('\n')
		for _, cell := range row {
			b.WriteString("| " + m.line(cell) + " ")
		}
		b.WriteByte('|')
	}
	m.add(b.String())
}

func (m *Markdown) Figure(string) {}

func (m *Markdown) NewPage() { m.add("---") }

func (m *Markdown) line(line Line) string {
	var b strings.Builder
	for i, span := range line {
		switch {
		case span.text == "":
		case span.style == code:
			b.WriteString(m.code(span.text))
		case span.style == strong || span.tone == Danger:
			b.WriteString(m.strong(span.text, line[i+1:]))
		default:
			b.WriteString(m.text(span.text))
		}
	}
	return b.String()
}

// strong keeps spaces outside the stars. Stars after punctuation close only if a space follows, and
// Japanese has none of its own.
func (m *Markdown) strong(text string, next Line) string {
	inner := strings.TrimSpace(text)
	if inner == "" {
		return text
	}
	before, after, _ := strings.Cut(text, inner)
	last, _ := utf8.DecodeLastRuneInString(inner)
	if after == "" && unicode.IsPunct(last) && len(next) > 0 && !strings.HasPrefix(next[0].text, " ") {
		after = " "
	}
	return before + "**" + m.text(inner) + "**" + after
}

// text also breaks up what would turn into a link or call someone's attention.
func (m *Markdown) text(text string) string {
	backslash := func(c rune) string { return `\` + string(c) }
	if text = message.Escape(text); m.Editor {
		return replaceEach(text, "\\`*_[]~$<>&", backslash)
	}
	text = replaceEach(replaceEach(text, "&<>|", entity), "\\`*_[]~$", backslash)
	for _, trigger := range [][2]string{{"://", `\://`}, {"www.", `www\.`}, {"@", "@<!-- -->"}} {
		text = strings.ReplaceAll(text, trigger[0], trigger[1])
	}
	return text
}

// code sets text so that nothing in it can end the span. A page, which may have tables, avoids a
// code span wherever renderers could disagree on its end.
func (m *Markdown) code(text string) string {
	if !m.Editor && strings.ContainsAny(text, "`|<") {
		return "<code>" + m.text(text) + "</code>"
	}
	text, fence := message.Escape(text), "`"
	for strings.Contains(text, fence) {
		fence += fence
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}
