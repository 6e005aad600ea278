package diff

import (
	"fmt"

	doc "sandline/policy/internal/document"
)

// Line is a change as text, masked and ready to show.
type Line struct {
	Direction        Direction
	Summary, Subject string
	// Place is the file and line, and Removed is set if they are those of the earlier revision.
	Place   string
	Removed bool
	// Tool, Argument and Mode describe the witness, if there is one.
	Tool, Argument, Mode string
	Before, After        string
}

// Markdown writes a comment for a pull request.
func Markdown(revision string, lines []Line) string {
	var out doc.Markdown
	byDirection := map[Direction][]doc.Line{}
	for _, line := range lines {
		byDirection[line.Direction] = append(byDirection[line.Direction], line.markdown())
	}
	switch {
	case len(byDirection[Widened]) > 0:
		out.Heading(3, "This change widens what Claude Code can touch")
	case len(lines) > 0:
		out.Heading(3, "This change does not widen what Claude Code can touch")
	default:
		out.Heading(3, "What Claude Code can touch is unchanged")
	}
	for _, section := range []struct {
		direction Direction
		title     string
	}{{Widened, "Widened"}, {Changed, "Worth a look"}, {Narrowed, "Narrowed"}} {
		items := byDirection[section.direction]
		if len(items) == 0 {
			continue
		}
		out.Paragraph(doc.Strong(fmt.Sprintf("%s (%d)", section.title, len(items))))
		// A comment has a size limit, and a reader has one too.
		const most = 40
		if len(items) > most {
			items = append(items[:most], doc.Text(fmt.Sprintf("and %d more", len(items)-most)))
		}
		out.List(items)
	}
	out.Paragraph(doc.Join(" ", doc.Text("Compared by sandline with"), doc.Code(revision)))
	return out.String()
}

func (l Line) markdown() doc.Line {
	where := doc.Code(l.Place)
	if l.Place != "" && l.Removed {
		where = doc.Join(" ", doc.Text("removed from"), where)
	} else if l.Place != "" {
		where = doc.Join(" ", doc.Text("at"), where)
	}
	line := doc.Join(": ", doc.Text(l.Summary), doc.Join(" ", doc.Code(l.Subject), where))
	if l.Tool == "" {
		return line
	}
	call := doc.Join(" ", doc.Text("For example,"), doc.Code(l.Tool), doc.Code(l.Argument), doc.Text(l.Mode))
	return doc.Join(". ", line, doc.Join(": ", call, doc.Join(" → ", doc.Text(l.Before), doc.Strong(l.After))))
}
