package policy

import (
	"cmp"

	"sandline/policy/internal/history"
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
	// History, if set, adds a first page on the time from Since to Until, which are as in HistoryOptions.
	History      *History
	Since, Until string
	// Time spells such a time for the reader. Nil gives its minute in UTC.
	Time func(string) string
}

// Report puts the boundary in writing, with secrets masked. It fails only on an unknown option.
func (s *Snapshot) Report(options ReportOptions) (string, error) {
	var past *report.Past
	if options.History != nil {
		past = &report.Past{Report: options.History.report, Since: options.Since, Until: options.Until, Time: options.Time}
		if past.Time == nil {
			past.Time = history.Minute
		}
	}
	return report.Render(s.settings, report.Options{
		Format: cmp.Or(options.Format, "markdown"), Language: cmp.Or(options.Language, string(s.settings.Language), "en"),
		Inside: options.Inside, Version: options.Version, Date: options.Date, Past: past,
	})
}
