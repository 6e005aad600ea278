package policy

import "sandline/policy/internal/check"

// Check describes one kind of finding.
type Check struct {
	ID string
	// Severity is that of its findings, but for the milder cases that its page names.
	Severity string
	Summary  string
}

// Checks lists every check.
func Checks() []Check {
	var checks []Check
	for _, c := range check.All() {
		checks = append(checks, Check{c.ID, string(c.Level), c.Summary})
	}
	return checks
}
