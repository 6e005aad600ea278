// Package report writes findings as text, JSON, SARIF or GitHub annotations. Each format has
// structs of its own, so that no change inside sandline can alter one by accident.
package report

import (
	"cmp"
	"io"

	"sandline/policy"
	"sandline/policy/message"
)

// Report is the outcome of checking some projects and files.
type Report struct {
	// Dir is the folder that paths are shown from.
	Dir string
	// Root is the root of the repository that holds Dir, from which GitHub resolves paths.
	Root string
	// Command is how the check was asked for, less its flags for output, ready to paste. It is empty
	// if the safe fixes have been tried already.
	Command string
	Printer message.Printer
	// Ungrouped shows each finding in full, even beside others of the same cause.
	Ungrouped bool
	// Strict is set if a source that was not read fails the check.
	Strict   bool
	Version  string
	Projects int
	Findings []Finding
	// Accepted holds the findings that .sandline.json accepts.
	Accepted []Finding
	// Notes are no part of any format: they go beside it.
	Notes  []string
	Unread []Unread
}

// Finding is a policy.Finding with all that is needed to show it once its snapshot is gone.
type Finding struct {
	Check, Severity, Message, Value, Reason string
	// Project and Cause say which findings the text shows as one.
	Project, Cause string
	Rank           int
	Location       policy.Location
	Excerpt        policy.Excerpt
	Related        []policy.Related
	Witness        *policy.Witness
	Fixes          []Fix
}

// Unread is something that could change the findings, and that was not read.
type Unread struct {
	// File is empty for what is no file, such as a policy on a server.
	File, Message string
	// Value and Reason are as in policy.Unread.
	Value, Reason string
}

// Fix is the description of a policy.Fix.
type Fix struct {
	ID, Title string
	Safe      bool
}

// Detach copies what a report needs of a finding.
func Detach(s *policy.Snapshot, f policy.Finding) Finding {
	out := Finding{
		Check: f.Check, Severity: f.Severity, Message: f.Message, Value: f.Value, Reason: f.Reason, Cause: cmp.Or(f.Cause, f.Message),
		Rank: f.Rank, Location: f.Location, Excerpt: s.Excerpt(f.Location), Related: f.Related, Witness: f.Witness,
	}
	for _, fix := range f.Fixes {
		out.Fixes = append(out.Fixes, Fix{fix.ID, fix.Title, fix.Safe})
	}
	return out
}

// Write writes the report as "text", "json", "sarif" or "github".
func (r *Report) Write(w io.Writer, format string) error {
	switch format {
	case "json":
		return message.WriteJSON(w, r.asJSON())
	case "sarif":
		return message.WriteJSON(w, r.asSARIF())
	case "github":
		return r.writeAnnotations(w)
	}
	return r.writeText(w)
}
