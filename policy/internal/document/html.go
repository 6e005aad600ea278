package document

import (
	_ "embed"
	"fmt"
	"strings"
)

//go:embed page.css
var styleSheet string

// HTML writes a printable page that loads nothing and runs nothing.
type HTML struct {
	Language, Title string

	body strings.Builder
}

func (h *HTML) String() string {
	return fmt.Sprintf(`<!DOCTYPE html>
<html lang="%s">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title>
<style>
%s</style>
</head>
<body>
<main>
%s</main>
</body>
</html>
`, Escape(h.Language), Escape(h.Title), styleSheet, h.body.String())
}

func (h *HTML) Heading(level int, text string) {
	fmt.Fprintf(&h.body, "<h%d>%s</h%[1]d>\n", level, Escape(text))
}

func (h *HTML) Paragraph(line Line) { fmt.Fprintf(&h.body, "<p>%s</p>\n", htmlLine(line)) }

func (h *HTML) Callout(tone Tone, line Line) {
	fmt.Fprintf(&h.body, "<p class=\"callout %s\">%s</p>\n", tone, htmlLine(line))
}

func (h *HTML) List(items []Line) {
	h.body.WriteString("<ul>\n")
	for _, item := range items {
		fmt.Fprintf(&h.body, "<li>%s</li>\n", htmlLine(item))
	}
	h.body.WriteString("</ul>\n")
}

func (h *HTML) Table(head []string, rows [][]Line) {
	fmt.Fprintf(&h.body, "<div class=\"table\"><table class=\"columns-%d\">\n<thead><tr>", len(head))
	for _, title := range head {
		fmt.Fprintf(&h.body, `<th scope="col">%s</th>`, Escape(title))
	}
	h.body.WriteString("</tr></thead>\n<tbody>\n")
	for _, row := range rows {
		h.body.WriteString("<tr>")
		for _, cell := range row {
			fmt.Fprintf(&h.body, "<td>%s</td>", htmlLine(cell))
		}
		h.body.WriteString("</tr>\n")
	}
	h.body.WriteString("</tbody>\n</table></div>\n")
}

func (h *HTML) Figure(svg string) { fmt.Fprintf(&h.body, "<figure>\n%s</figure>\n", svg) }

func (h *HTML) NewPage() { h.body.WriteString("</main>\n<main>\n") }

func htmlLine(line Line) string {
	var b strings.Builder
	for _, span := range line {
		switch text := Escape(span.text); {
		case text == "":
		case span.style == code:
			b.WriteString("<code>" + text + "</code>")
		case span.style == strong:
			b.WriteString("<strong>" + text + "</strong>")
		case span.style == quiet:
			b.WriteString("<small>" + text + "</small>")
		case span.style == lineBreak:
			b.WriteString("<br>")
		case span.style == badge:
			fmt.Fprintf(&b, `<span class="badge %s">%s</span>`, span.tone, text)
		default:
			b.WriteString(text)
		}
	}
	return b.String()
}
