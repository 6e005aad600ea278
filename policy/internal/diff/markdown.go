package diff

import (
	doc "sandline/policy/internal/document"
	"sandline/policy/message"
)

// Line is a change that is ready to show.
type Line struct {
	Direction Direction
	// Summary, Before and After are in the reader's language. Every text is masked.
	Summary, Subject string
	// Place is the file and line, and Removed is set if they are those of the earlier revision.
	Place   string
	Removed bool
	// Tool, Argument and Mode describe the witness, if there is one.
	Tool, Argument, Mode string
	Before, After        string
}

// Markdown writes a comment for a pull request.
func Markdown(p message.Printer, revision string, lines []Line) string {
	var out doc.Markdown
	byDirection := map[Direction][]doc.Line{}
	for _, line := range lines {
		byDirection[line.Direction] = append(byDirection[line.Direction], line.markdown(p))
	}
	switch {
	case len(byDirection[Widened]) > 0:
		out.Heading(3, p.Text(message.New("diff.title-widened")))
	case len(lines) > 0:
		out.Heading(3, p.Text(message.New("diff.title-not-widened")))
	default:
		out.Heading(3, p.Text(message.New("diff.title-same")))
	}
	section := func(title message.Message, items []doc.Line) {
		if len(items) == 0 {
			return
		}
		out.Paragraph(doc.Say(p, title).Strong())
		// A comment has a size limit, and a reader has one too.
		const most = 40
		if len(items) > most {
			items = append(items[:most], doc.Say(p, message.New("diff.more", message.Number("count", len(items)-most))))
		}
		out.List(items)
	}
	section(message.New("diff.widened", message.Number("count", len(byDirection[Widened]))), byDirection[Widened])
	section(message.New("diff.changed", message.Number("count", len(byDirection[Changed]))), byDirection[Changed])
	section(message.New("diff.narrowed", message.Number("count", len(byDirection[Narrowed]))), byDirection[Narrowed])
	out.Paragraph(doc.Say(p, message.New("diff.compared", message.Code("revision", revision))))
	return out.String()
}

func (l Line) markdown(p message.Printer) doc.Line {
	var where, mode message.Message
	if l.Place != "" && l.Removed {
		where = message.New("diff.removed-from", message.Text("place", l.Place))
	} else if l.Place != "" {
		where = message.New("diff.at", message.Text("place", l.Place))
	}
	line := doc.Join(": ", doc.Text(l.Summary), doc.Join(" ", doc.Code(l.Subject), doc.Say(p, where)))
	if l.Tool == "" {
		return line
	}
	if l.Mode != "" {
		mode = message.New("diff.in-mode", message.Text("mode", l.Mode))
	}
	call := doc.Join(" ", doc.Say(p, message.New("diff.example")), doc.Code(l.Tool), doc.Code(l.Argument), doc.Say(p, mode))
	return doc.Join(p.Text(message.New("diff.full-stop")), line, doc.Join(": ", call, doc.Join(" → ", doc.Text(l.Before), doc.Strong(l.After))))
}
