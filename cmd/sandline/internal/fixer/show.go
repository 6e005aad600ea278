package fixer

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"sandline/cmd/internal/term"
	"sandline/policy/message"
)

// Show writes the change's titles and its diff, calling the file by name.
func (c Change) Show(w io.Writer, name string) {
	style := term.StyleFor(w)
	for i, title := range c.Titles {
		if slices.Index(c.Titles, title) < i {
			continue // one fix can end several findings
		}
		fmt.Fprintln(w, style.Bold(c.printer.Escaped(message.New("findinglist.fixed", message.Text("file", name)))), message.Escape(title))
	}
	_, hunks, _ := strings.Cut(string(diff.Diff("", asLines(c.Before), "", asLines(c.After))), "\n+++ \n")
	for _, line := range message.EscapeLines(hunks, "    ") {
		switch line[0] {
		case '+':
			line = style.Green(line)
		case '-':
			line = style.Red(line)
		case '@':
			line = style.Dim(line)
		}
		fmt.Fprintln(w, line)
	}
	fmt.Fprintln(w)
}

// asLines ends every line in a line feed, whatever the file uses.
func asLines(text string) []byte {
	if text == "" {
		return nil
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	return []byte(strings.TrimSuffix(text, "\n") + "\n")
}
