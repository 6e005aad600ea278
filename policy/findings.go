package policy

import (
	"slices"
	"strings"
	"unicode/utf8"

	"sandline/policy/internal/check"
	"sandline/policy/internal/config"
	"sandline/policy/internal/redact"
)

// Finding is one problem in the settings. Its texts hold no secret.
type Finding struct {
	Check string
	// Severity is "error", "warning" or "info".
	Severity string
	// Rank is lower for the findings of one severity that should be mended first.
	Rank int
	// Location is in a file that does not exist only when there are no settings at all.
	Location Location
	Message  string
	// Cause, if set, is shared by the findings of one check that are best read as one. It is not for display.
	Cause string
	// Value is what an entry of .sandline.json says to accept this finding alone.
	Value   string
	Related []Related
	// Witness is nil unless a single call shows the problem.
	Witness *Witness
	// Fixes are alternatives, the best first.
	Fixes []Fix
	// Ignore accepts the finding in .sandline.json instead. It is nil where that is not possible.
	Ignore *Fix
	// Reason is why .sandline.json accepts the finding, in those that Accepted returns.
	Reason string
}

// Related is another place that has a part in a finding.
type Related struct {
	Location Location
	Message  string
}

// Witness is a harmless call that shows a finding, with what Claude Code would do with it.
type Witness struct {
	Tool     string
	Input    map[string]any
	Mode     string
	Decision string
	// Sandboxed has a meaning only for Bash.
	Sandboxed bool
	// Via is as in Call.
	Via string
}

// Findings runs every check. The result is ordered by file and offset.
func (s *Snapshot) Findings() []Finding { return s.exportFindings(check.Run(s.settings).Open) }

// AllFindings is Findings as if .sandline.json accepted nothing.
func (s *Snapshot) AllFindings() []Finding { return s.exportFindings(check.Run(s.settings).All()) }

// Accepted lists the findings that .sandline.json keeps out of Findings.
func (s *Snapshot) Accepted() []Finding { return s.exportFindings(check.Run(s.settings).Accepted) }

func (s *Snapshot) exportFindings(found []*check.Finding) []Finding {
	findings, say := make([]Finding, len(found)), s.printer().Text
	for i, f := range found {
		out := Finding{
			Check: f.Check, Severity: string(f.Severity), Rank: f.Rank(), Location: locateSpan(f.File, f.Start, f.End),
			Message: say(f.Message), Cause: f.Cause, Value: f.Value, Witness: (*Witness)(f.Witness), Reason: f.Reason,
		}
		for _, related := range f.Related {
			out.Related = append(out.Related, Related{locateSpan(related.File, related.Start, related.End), say(related.Message)})
		}
		out.Fixes = slices.Grow(out.Fixes, len(f.Fixes))
		for _, fix := range f.Fixes {
			out.Fixes = append(out.Fixes, Fix{ID: fix.ID, Title: say(fix.Title), Safe: fix.Safe, Executable: fix.Executable, change: fix.Change})
		}
		if ignore := check.Ignore(s.settings, f); ignore.Change != nil {
			out.Ignore = &Fix{ID: ignore.ID, Title: say(ignore.Title), change: ignore.Change}
		}
		findings[i] = out
	}
	return findings
}

// Excerpt is the line on which a location starts, with secrets masked.
type Excerpt struct {
	// Culprit is the location's own text. Each part is cut short if the line is very long.
	Before, Culprit, After string
	// EndLine and EndColumn are the position just after the location.
	EndLine, EndColumn int
}

// Excerpt gives the source of a location in this snapshot.
func (s *Snapshot) Excerpt(at Location) Excerpt {
	const reach = 400
	f := s.settings.File(at.File)
	if f == nil {
		return Excerpt{}
	}
	from, to := max(0, at.Start-reach), min(len(f.Text), at.Start+reach)
	for from < at.Start && !utf8.RuneStart(f.Text[from]) {
		from++
	}
	for to > at.Start && to < len(f.Text) && !utf8.RuneStart(f.Text[to]) {
		to--
	}
	from += strings.LastIndexAny(f.Text[from:at.Start], "\r\n") + 1
	if end := strings.IndexAny(f.Text[at.Start:to], "\r\n"); end >= 0 {
		to = at.Start + end
	}
	text := redact.Of(s.settings).Excerpts(f, from, to)
	line, column := f.Position(at.End)
	return Excerpt{text(from, at.Start), text(at.Start, min(at.End, to)), text(min(at.End, to), to), line, column}
}

// Combine gives one fix that makes the changes of several, all offered by one snapshot.
func Combine(fixes []Fix) Fix {
	return Fix{change: func(d *config.Draft) {
		for _, fix := range fixes {
			fix.change(d)
		}
	}}
}
