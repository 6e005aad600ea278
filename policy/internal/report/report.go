// Package report puts the boundary in writing, for a reviewer who has never seen the settings.
package report

import (
	"strconv"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/document"
	"sandline/policy/internal/redact"
	"sandline/policy/message"
)

// Options choose a report's form, and give what its header says that the settings cannot.
type Options struct {
	// Format is "markdown", "html" or "json", and Language "en" or "ja".
	Format, Language string
	// Inside describes a session under "sandline claude".
	Inside        bool
	Version, Date string
	// Past, if set, adds a first page on what happened.
	Past *Past
}

// Render writes the report.
func Render(s *config.Settings, options Options) (string, error) {
	if options.Language != "en" && options.Language != "ja" {
		return "", message.New("report.unknown-language", message.Text("language", strconv.Quote(options.Language))).Err()
	}
	words := language{redact.Printer(s)}
	words.printer.Language = message.Language(options.Language)
	var writer document.Writer
	switch options.Format {
	case "markdown":
		writer = &document.Markdown{}
	case "html":
		writer = &document.HTML{Language: options.Language, Title: words.title()}
	case "json":
		var text strings.Builder
		err := message.WriteJSON(&text, gather(s, words, options))
		return strings.NewReplacer("<", `\u003c`, ">", `\u003e`).Replace(text.String()), err // so that it can be put in a page
	default:
		return "", message.New("report.unknown-format", message.Text("format", strconv.Quote(options.Format))).Err()
	}
	page{gather(s, words, options), words, writer}.write()
	return writer.String(), nil
}
