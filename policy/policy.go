// Package policy reads Claude Code's settings as Claude Code does, and answers questions about them.
//
// It is pure: files arrive through Input, and it touches no environment, clock or network. Paths
// are absolute and slash-separated on every OS, and offsets count bytes of File.Text.
package policy

import (
	"fmt"

	"sandline/policy/boundary"
	"sandline/policy/internal/config"
)

// Input describes a machine and the folder that Claude Code would start in.
type Input = boundary.Input

// Snapshot is one steady view of the settings. It is safe for concurrent use.
type Snapshot struct {
	settings *config.Settings
}

// Load reads the settings. It cannot fail: a fault in a file is a finding.
func Load(in Input) *Snapshot { return Of(boundary.Load(in)) }

// Of answers questions about the settings that a sandbox was made from.
func Of(s boundary.Settings) *Snapshot { return &Snapshot{s.Config()} }

// Boundary gives the part of the snapshot that sandboxes are made from.
func (s *Snapshot) Boundary() boundary.Settings { return boundary.Of(s.settings) }

// Location is a span of a file. Line and Column are those of Start; both count from 1, and Column
// counts characters. The zero Location means a built-in default.
type Location struct {
	File         string
	Start, End   int
	Line, Column int
}

// Source says where a part of the boundary comes from.
type Source struct {
	// Rule quotes the setting, with secrets masked, or describes the default.
	Rule string
	// Location is zero for a default.
	Location Location
}

// String gives the rule, with its file and line if it has them.
func (s Source) String() string {
	if s.Location.File == "" {
		return s.Rule
	}
	return fmt.Sprintf("%s at %s:%d", s.Rule, s.Location.File, s.Location.Line)
}

func locateSpan(f *config.File, start, end int) Location {
	line, column := f.Position(start)
	return Location{f.Path, start, end, line, column}
}

func locate(v config.Value) Location {
	if !v.Set() {
		return Location{}
	}
	return locateSpan(v.File, v.Start, v.End)
}
