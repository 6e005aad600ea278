package policy

import (
	"sandline/policy/internal/check"
	"sandline/policy/message"
)

// Check describes one kind of finding.
type Check struct {
	ID string
	// Severity is that of its findings, but for the milder cases that its page names.
	Severity string
	Summary  string
}

// Checks lists every check, with summaries in a language as Input.Language takes it.
func Checks(language string) []Check {
	var checks []Check
	printer := message.Printer{Language: message.LanguageOf(language)}
	for _, c := range check.All() {
		checks = append(checks, Check{c.ID, string(c.Level), printer.Text(c.Summary)})
	}
	return checks
}
