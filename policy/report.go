package policy

import (
	"cmp"

	"sandline/policy/internal/report"
)

// ReportOptions choose the form of a report.
type ReportOptions struct {
	// Format is "markdown" (the default), "html" or "json".
	Format string
	// Language is "en" or "ja". The default is that of the Input.
	Language string
	// Inside describes a session under "sandline claude".
	Inside bool
	// Version is sandline's, and Date today's, for the header. Either may be empty.
	Version, Date string
}

// Report puts the boundary in writing, with secrets masked. It fails only on an unknown option.
func (s *Snapshot) Report(options ReportOptions) (string, error) {
	return report.Render(s.settings, report.Options{
		Format: cmp.Or(options.Format, "markdown"), Language: cmp.Or(options.Language, string(s.settings.Language), "en"),
		Inside: options.Inside, Version: options.Version, Date: options.Date,
	})
}
