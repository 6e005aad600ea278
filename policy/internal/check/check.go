// Package check finds what is broken, ineffective or dangerous in settings.
//
// A check is a value with an id and a function. It cannot tell who runs it: the one list in All
// feeds the editor, the command line and the docs.
package check

import (
	"cmp"
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
)

// Severity is how loudly a finding is reported.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Info    Severity = "info"
)

// A Check is one kind of problem.
type Check struct {
	ID string
	// Level is the severity of its findings, but for the milder cases that its page names.
	Level   Severity
	Summary string

	run func(*pass)
}

// A Span is a stretch of a file's text.
type Span struct {
	File       *config.File
	Start, End int
}

// A Finding is one problem. Its texts hold no secret.
type Finding struct {
	Check    string
	Severity Severity
	Span
	Message string
	// Value is what an entry of .sandline.json must say to accept this finding alone.
	Value   string
	Related []Related
	Witness *Witness
	// Fixes are alternatives, the best first.
	Fixes []Fix
	// Reason is set if .sandline.json accepts the finding.
	Reason string
}

// Related is another place that has a part in a finding.
type Related struct {
	Span
	Message string
}

// A Witness is a harmless call that shows a finding, with the engine's verdict on it.
type Witness struct {
	Tool      string
	Input     map[string]any
	Mode      string
	Decision  string
	Sandboxed bool
}

// A Fix makes a finding go away. It is safe if it only tightens or repairs.
type Fix struct {
	Title  string
	Safe   bool
	Change func(*config.Draft)
}

// Result holds the findings in the order of their files, and of the text within each.
type Result struct{ Open, Accepted []*Finding }

// Run runs every check, once per snapshot.
func Run(s *config.Settings) *Result { return config.Derive(s, run) }

func run(s *config.Settings) *Result {
	p := newPass(s)
	for _, c := range All() {
		p.check = c
		c.run(p)
	}
	slices.SortStableFunc(p.findings, func(a, b *Finding) int {
		if a.File != b.File {
			return cmp.Compare(a.File.Path, b.File.Path)
		}
		return cmp.Compare(a.Start, b.Start)
	})
	var result Result
	hidden, faulty := Secrets(s), faultyScalars(s)
	for _, f := range p.findings {
		if faulty[f.Span] && f.Check != "invalid-value" && f.Check != "mcp-invalid" {
			f.Fixes = nil
		}
		scrub(hidden, f)
		if f.Reason == "" {
			result.Open = append(result.Open, f)
		} else {
			result.Accepted = append(result.Accepted, f)
		}
	}
	return &result
}

// faultyScalars holds the places of values that are only read as they were meant. Until one has
// been repaired, no other fix can work on it.
func faultyScalars(s *config.Settings) map[Span]bool {
	places := map[Span]bool{}
	for _, f := range s.Files {
		for _, fault := range f.Schema.Faults {
			if n := fault.Node; !n.Is(jsontree.Array) && !n.Is(jsontree.Object) {
				places[Span{f, n.Start, n.End}] = true
			}
		}
	}
	return places
}
