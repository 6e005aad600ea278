package diff

import (
	doc "sandline/policy/internal/document"
	"sandline/policy/message"
)

// Line is a change that is ready to show.
type Line struct {
	Direction Direction
	// Summary, Before and After are in the reader's language. Every text is masked.
	Summary, Subject, Condition string
	// Place is the file and line, and Removed is set if they are those of the earlier revision.
	Place            string
	Removed, Ignored bool
	// Projects is empty where Place tells them.
	Projects []message.Message
	// Tool, Argument and Mode describe the witness, if there is one.
	Tool, Argument, Mode, Release string
	Before, After                 string
}

// A Comment is a comparison for a pull request.
type Comment struct {
	Revision string
	Lines    []Line
	// Unread holds a sentence for each thing that could not be compared.
	Unread []string
	Notes  []string
}

// Markdown writes the comment.
func (c Comment) Markdown(p message.Printer) string {
	var out doc.Markdown
	byDirection := map[Direction][]doc.Line{}
	for _, line := range c.Lines {
		byDirection[line.Direction] = append(byDirection[line.Direction], line.markdown(p))
	}
	switch {
	case len(byDirection[Widened]) > 0:
		out.Heading(3, p.Text(message.New("diff.title-widened")))
	case len(c.Unread) > 0:
		out.Heading(3, p.Text(message.New("diff.title-unread")))
	case len(c.Lines) > 0:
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
	var unread []doc.Line
	for _, text := range c.Unread {
		unread = append(unread, doc.Prose(text))
	}
	section(message.New("diff.unread", message.Number("count", len(unread))), unread)
	for _, note := range c.Notes {
		out.Paragraph(doc.Prose(note))
	}
	out.Paragraph(doc.Say(p, message.New("diff.compared", message.Code("revision", c.Revision))))
	return out.String()
}

func (l Line) markdown(p message.Printer) doc.Line {
	var where, projects, mode message.Message
	switch {
	case l.Place == "":
	case l.Removed:
		where = message.New("diff.removed-from", message.Text("place", l.Place))
	case l.Ignored:
		where = message.New("diff.ignored-at", message.Text("place", l.Place))
	default:
		where = message.New("diff.at", message.Text("place", l.Place))
	}
	if len(l.Projects) > 0 {
		projects = message.New("diff.in-projects", message.ShortList("projects", l.Projects))
	}
	line := doc.Join(": ", doc.Text(l.Summary), doc.Join(" ", doc.Code(l.Subject), doc.Say(p, where), doc.Say(p, projects)))
	line = doc.Join(" — ", line, doc.Prose(l.Condition))
	if l.Tool == "" {
		return line
	}
	if l.Mode != "" {
		mode = message.New("diff.in-mode", message.Text("mode", l.Mode))
	}
	if l.Release != "" {
		mode = message.Join(mode, message.New("diff.in-release", message.Text("release", l.Release)))
	}
	call := doc.Join(" ", doc.Say(p, message.New("diff.example")), doc.Code(l.Tool), doc.Code(l.Argument), doc.Say(p, mode))
	return doc.Join(p.Text(message.New("diff.full-stop")), line, doc.Join(": ", call, doc.Join(" → ", doc.Text(l.Before), doc.Strong(l.After))))
}
