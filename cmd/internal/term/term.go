// Package term holds what depends on a terminal being there: colour, and a line of progress. Escaping,
// padding and shortening text are in policy/message.
package term

import (
	"io"
	"os"

	"golang.org/x/term"
)

// IsTerminal reports whether the stream is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Style colours text, or leaves it alone. The zero Style leaves it alone.
type Style struct{ colour bool }

// StyleFor colours only a terminal, and never under NO_COLOR.
func StyleFor(w io.Writer) Style {
	return Style{IsTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

func (s Style) paint(code, text string) string {
	if !s.colour {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (s Style) Bold(text string) string   { return s.paint("1", text) }
func (s Style) Dim(text string) string    { return s.paint("2", text) }
func (s Style) Red(text string) string    { return s.paint("1;31", text) }
func (s Style) Green(text string) string  { return s.paint("1;32", text) }
func (s Style) Yellow(text string) string { return s.paint("1;33", text) }
func (s Style) Blue(text string) string   { return s.paint("1;34", text) }

// Highlight is for a question, which must stand out from any program's output: black on amber.
func (s Style) Highlight(text string) string { return s.paint("1;38;2;0;0;0;48;2;255;200;0", text) }
