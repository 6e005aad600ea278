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
}

// Report puts the boundary in writing, with secrets masked. It fails only on an unknown option.
func (s *Snapshot) Report(options ReportOptions) (string, error) {
	return report.Render(s.settings, cmp.Or(options.Format, "markdown"), cmp.Or(options.Language, string(s.settings.Language), "en"))
}
