// Package frontmatter reads the Markdown of skills, commands, subagents and memory as Claude Code
// does: the fields at the top, and the commands and files that the body names.
package frontmatter

import (
	"errors"
	"strings"

	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/memo"
	"sandline/policy/internal/yamltree"
)

// A Page is one Markdown file. It is not changed once parsed.
type Page struct {
	// Fields is the front matter as Claude Code holds it, or nil if it holds none.
	Fields *jsontree.Node
	// Lost is set if the file has front matter that Claude Code does not read.
	Lost *Loss
	// TooComplex is set if we cannot read the front matter, although Claude Code may.
	TooComplex bool
	// Body is the offset after the front matter.
	Body int
	// Commands and References are those of the body.
	Commands, References []*jsontree.Node
}

// A Loss is front matter without effect.
type Loss struct {
	// Start and End delimit the line at fault.
	Start, End int
	Reason     Reason
	// Cause is the YAML parser's own words, for Invalid.
	Cause string
	// Meant holds the fields that can be made out all the same.
	Meant *jsontree.Node
}

// Reason is why front matter is lost.
type Reason uint8

// The reasons.
const (
	Invalid Reason = iota
	// NotFirst means that something, even a blank line, stands before the opening "---".
	NotFirst
	Unclosed
)

const (
	fence          = "---"
	maxFrontMatter = 256 << 10
)

// pages spares an editor from parsing every skill at each keystroke in one.
var pages memo.Files[*Page]

// Remembered is Parse, with one result for all who ask about the same text.
func Remembered(text string) *Page { return pages.Get(text, Parse) }

// Parse reads a page.
func Parse(text string) *Page {
	page := parseFields(text)
	page.Commands, page.References = Commands(text, page.Body), References(text, page.Body, false)
	return page
}

func parseFields(text string) *Page {
	opening := len(text) - len(strings.TrimLeft(text, " \t\r\n"))
	line, _, found := strings.Cut(text[opening:], "\n")
	if !found || strings.TrimSpace(line) != fence {
		return &Page{}
	}
	start := opening + len(line) + 1
	// Claude Code ends the front matter at the first three dashes, wherever on a line they stand.
	length := strings.Index(text[start:], fence)
	if length < 0 {
		return lost(&Page{}, &Loss{opening, opening + len(fence), Unclosed, "", salvage(text, start, len(text))})
	}
	end := start + length
	if opening > 0 {
		return lost(&Page{}, &Loss{0, opening + len(fence), NotFirst, "", salvage(text, start, end)})
	}
	page := &Page{Body: end + len(fence), TooComplex: length > maxFrontMatter}
	if page.TooComplex {
		return page
	}
	fields, err := parseLeniently(text, start, end)
	invalid, isInvalid := errors.AsType[*yamltree.Error](err)
	switch {
	case isInvalid:
		loss := &Loss{invalid.Start, invalid.End, Invalid, invalid.Cause, salvage(text, start, end)}
		if from, to, found := strayLine(text, start, end); found {
			loss.Start, loss.End = from, to
		} else if fault := faultyField(text, start, end); fault != nil {
			loss.Start, loss.End, loss.Cause = fault.Start, fault.End, fault.Cause
		}
		return lost(page, loss)
	case err != nil:
		page.TooComplex = true
	case fields.Is(jsontree.Object):
		page.Fields = fields
	}
	return page
}

// lost records a loss, unless the dashes hold no field and so are only a rule across the page.
func lost(page *Page, loss *Loss) *Page {
	if len(loss.Meant.Children) > 0 {
		page.Lost = loss
	}
	return page
}
