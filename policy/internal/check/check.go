// Package check finds what is broken, ineffective or dangerous in settings.
//
// A check is a value with an id and a function. It cannot tell who runs it: the one list in All
// feeds the editor, the command line and the docs.
package check

import (
	"sandline/policy/internal/config"
	"sandline/policy/internal/ownfile"
	"sandline/policy/message"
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
	Summary message.Message

	run func(*pass)
	// reviewIgnores is given the entries of .sandline.json that accepted nothing, once all checks have run.
	reviewIgnores func(*pass, []ownfile.Ignore)
}

// A Span is a stretch of a file's text.
type Span struct {
	File       *config.File
	Start, End int
}

// A Finding is one problem. Its messages are masked when they are rendered, and its other texts hold no secret.
type Finding struct {
	Check    string
	Severity Severity
	Span
	Message message.Message
	// Cause is shared by the findings of one check that one change would end, or that differ only in their subject.
	Cause string
	// Value is what an entry of .sandline.json must say to accept this finding alone.
	Value   string
	Related []Related
	Witness *Witness
	// Fixes are alternatives, the best first.
	Fixes []Fix
	// Reason is set if .sandline.json accepts the finding.
	Reason string

	stake stake
	// otherValues also accept a finding that stands for several.
	otherValues []string
	// isRepair marks a finding whose fixes mend faulty syntax or a faulty value.
	isRepair bool
}

// Related is another place that has a part in a finding.
type Related struct {
	Span
	Message message.Message
}

// A Witness is a harmless call that shows a finding, with the engine's verdict on it.
type Witness struct {
	Tool      string
	Input     map[string]any
	Mode      string
	Decision  string
	Sandboxed bool
	// Via is the skill or command that the call is made under, as in "skill:NAME", if any.
	Via string
}

// A Fix makes a finding go away. It is safe if it only tightens or repairs, loses none of the
// user's text, and leaves their tools working.
type Fix struct {
	// ID names the kind of change. It is unique among a finding's fixes.
	ID     string
	Title  message.Message
	Safe   bool
	Change func(*config.Draft)
	// Executable is a file that the fix makes executable, which no edit of a text can do.
	Executable string
}
