package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"sandline/policy/message"
)

// writeAnnotations writes GitHub Actions workflow commands.
func (r *Report) writeAnnotations(w io.Writer) error {
	out := bufio.NewWriter(w)
	inMessage := strings.NewReplacer("%", "%25")
	inProperty := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	for _, f := range r.Findings {
		level := f.Severity
		if level == "info" {
			level = "notice"
		}
		fmt.Fprintf(out, "::%s file=%s,line=%d,endLine=%d", level,
			inProperty.Replace(message.Escape(message.FromFolder(f.Location.File, r.root()))), f.Location.Line, f.Excerpt.EndLine)
		if f.Location.Line == f.Excerpt.EndLine { // GitHub takes columns only within one line
			fmt.Fprintf(out, ",col=%d,endColumn=%d", f.Location.Column, f.Excerpt.EndColumn)
		}
		lines := append([]string{f.Message}, r.notes(r.root(), f)...)
		for i, line := range lines {
			lines[i] = inMessage.Replace(message.Escape(line))
		}
		fmt.Fprintf(out, ",title=sandline %s::%s\n", f.Check, strings.Join(lines, "%0A"))
	}
	for _, unread := range r.Unread {
		fmt.Fprintf(out, "::notice title=sandline not-read::%s\n", inMessage.Replace(message.Escape(unread.Message)))
	}
	fmt.Fprintln(out, r.say(r.summary()))
	return out.Flush()
}

func (r *Report) root() string { return cmp.Or(r.Root, r.Dir) }
