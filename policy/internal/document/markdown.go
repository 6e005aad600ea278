package document

import (
	"strings"
)

// Markdown writes GitHub's dialect. Its zero value is ready to use.
type Markdown struct{ blocks []string }

func (m *Markdown) add(block string) { m.blocks = append(m.blocks, block) }

func (m *Markdown) String() string { return strings.Join(m.blocks, "\n\n") + "\n" }

func (m *Markdown) Heading(level int, text string) {
	m.add(strings.Repeat("#", level) + " " + markdownText(text))
}

func (m *Markdown) Paragraph(line Line) { m.add(markdownLine(line)) }

func (m *Markdown) Callout(_ Tone, line Line) { m.add("> " + markdownLine(line)) }

func (m *Markdown) List(items []Line) {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = "- " + markdownLine(item)
	}
	m.add(strings.Join(lines, "\n"))
}

func (m *Markdown) Table(head []string, rows [][]Line) {
	var b strings.Builder
	for _, title := range head {
		b.WriteString("| " + markdownText(title) + " ")
	}
	b.WriteString("|\n" + strings.Repeat("|---", len(head)) + "|")
	for _, row := range rows {
		b.WriteByte('\n')
		for _, cell := range row {
			b.WriteString("| " + markdownLine(cell) + " ")
		}
		b.WriteByte('|')
	}
	m.add(b.String())
}

func (m *Markdown) Figure(string) {}

func markdownLine(line Line) string {
	var b strings.Builder
	for _, span := range line {
		switch {
		case span.text == "":
		case span.style == code:
			b.WriteString(markdownCode(span.text))
		case span.style == strong || span.tone == Danger:
			b.WriteString("**" + markdownText(span.text) + "**")
		default:
			b.WriteString(markdownText(span.text))
		}
	}
	return b.String()
}

// markdownText also breaks up what would turn into a link or call someone's attention.
func markdownText(text string) string {
	text = replaceEach(Visible(text), "&<>|", entity)
	text = replaceEach(text, "\\`*_[]~$", func(c rune) string { return `\` + string(c) })
	for _, trigger := range [][2]string{{"://", `\://`}, {"www.", `www\.`}, {"@", "@<!-- -->"}} {
		text = strings.ReplaceAll(text, trigger[0], trigger[1])
	}
	return text
}

// markdownCode avoids a code span wherever renderers could disagree on its end.
func markdownCode(text string) string {
	if strings.ContainsAny(text, "`|<") {
		return "<code>" + markdownText(text) + "</code>"
	}
	return "`" + Visible(text) + "`"
}
