// Package assist answers an editor's questions about settings files: what a key or rule means,
// what can be typed, where a value is decided, and how to deny something.
package assist

import (
	"fmt"
	"strings"
	"unicode"

	"sandline/policy/internal/config"
	"sandline/policy/internal/secret"
)

// A page is Markdown, one paragraph an item.
type page []string

func (p *page) add(format string, args ...any) { *p = append(*p, fmt.Sprintf(format, args...)) }

func (p *page) list(items []string) {
	if len(items) > 0 {
		p.add("- %s", strings.Join(items, "\n- "))
	}
}

func (p page) String() string { return strings.Join(p, "\n\n") }

// plain makes a user's text fit for one line of a menu or page.
func plain(text string) string {
	return strings.Map(func(c rune) rune {
		if !unicode.IsGraphic(c) {
			return unicode.ReplacementChar
		}
		return c
	}, secret.Mask(text))
}

// code sets a user's text as a code span that nothing in the text can end.
func code(text string) string {
	text = plain(text)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += fence
	}
	if len(fence) > 1 || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}

// prose keeps text from being read as markup.
func prose(text string) string {
	var escaped strings.Builder
	for _, c := range plain(text) {
		if strings.ContainsRune("\\`*_[]<>&~$", c) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(c)
	}
	return escaped.String()
}

// place names a value's file and line.
func place(s *config.Settings, v config.Value) string {
	line, _ := v.File.Position(v.Start)
	return code(fmt.Sprintf("%s:%d", s.Short(v.File.Path), line))
}

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
