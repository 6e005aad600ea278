// Package fixer applies the safe fixes: in memory until none is left, then to the disk.
package fixer

import (
	"slices"

	"sandline/exec/advice"
	"sandline/policy"
	"sandline/policy/message"
)

// Options says which findings to fix and which files may change.
type Options struct {
	Wanted   func(policy.Finding) bool
	Writable func(policy.File) bool
	Printer  message.Printer
}

// A Change is what was done to one file. Its texts hold no secret.
type Change struct {
	File          string
	Before, After string
	Titles        []string

	printer message.Printer
}

// Outcome is what Fix did and could not do.
type Outcome struct {
	Changes []Change
	// OutOfBounds lists the files that had a safe fix but may not be written.
	OutOfBounds []string
	// Refused lists the safe fixes that would have widened the boundary.
	Refused []policy.Refusal
	Errors  []error
}

// maxRounds is far above what any chain of fixes needs. It ends two fixes that undo each other.
const maxRounds = 100

type fixer struct {
	Options
	Outcome
	titles map[string][]string
}

// Fix applies the safe fixes of a snapshot, less any that would widen the boundary, and saves the changed files in one step.
func Fix(original *policy.Snapshot, options Options) Outcome {
	f := fixer{Options: options, titles: map[string][]string{}}
	fixed := original
	for range maxRounds {
		f.Refused = nil // a later round meets them again
		edits := policy.Combine(f.nextRound(fixed)).Edits()
		if len(edits) == 0 {
			break
		}
		fixed = fixed.Apply(edits)
	}
	f.save(original, fixed)
	return f.Outcome
}

// nextRound picks the fixes of one check, since those of another may no longer be needed
// afterwards. Syntax comes first, and a file whose syntax stays broken gets no other change.
func (f *fixer) nextRound(s *policy.Snapshot) []policy.Fix {
	var syntax, others []policy.Finding
	broken := map[string]bool{}
	for _, finding := range s.Findings() {
		if finding.Check == "invalid-json" {
			syntax, broken[finding.Location.File] = append(syntax, finding), true
		} else {
			others = append(others, finding)
		}
	}
	if fixes := f.fixesOfOneCheck(s, syntax, nil); len(fixes) > 0 {
		return fixes
	}
	return f.fixesOfOneCheck(s, others, broken)
}

func (f *fixer) fixesOfOneCheck(s *policy.Snapshot, findings []policy.Finding, broken map[string]bool) []policy.Fix {
	var checks []string
	byCheck := map[string][]policy.Fix{}
	for _, finding := range findings {
		// Only the best safe fix: falling back on a harsher one would surprise.
		best := slices.IndexFunc(finding.Fixes, func(fix policy.Fix) bool { return fix.Safe })
		if best >= 0 && f.Wanted(finding) && !broken[finding.Location.File] {
			checks, byCheck[finding.Check] = appendOnce(checks, finding.Check), append(byCheck[finding.Check], finding.Fixes[best])
		}
	}
	for _, check := range checks {
		safe, refused := s.Vet(slices.DeleteFunc(byCheck[check], func(fix policy.Fix) bool { return !f.admits(s, fix, broken) }))
		f.Refused = append(f.Refused, refused...)
		for _, fix := range safe {
			for _, edit := range fix.Edits() {
				f.titles[edit.File] = appendOnce(f.titles[edit.File], fix.Title)
			}
		}
		if len(safe) > 0 {
			return safe
		}
	}
	return nil
}

// admits reports whether the fix changes something and keeps to the files that may change.
func (f *fixer) admits(s *policy.Snapshot, fix policy.Fix, broken map[string]bool) bool {
	edits := fix.Edits()
	for _, edit := range edits {
		if broken[edit.File] {
			return false
		}
		if !f.Writable(fileAt(s, edit.File)) {
			f.OutOfBounds = appendOnce(f.OutOfBounds, edit.File)
			return false
		}
	}
	return len(edits) > 0
}

// save writes all the files or none, since a fix may move a rule from one to another.
func (f *fixer) save(original, fixed *policy.Snapshot) {
	var edits []policy.FileEdit
	var changes []Change
	for _, before := range original.Files() {
		if len(f.titles[before.Path]) == 0 {
			continue
		}
		if after := fileAt(fixed, before.Path); after.Text != before.Text {
			edits = append(edits, policy.FileEdit{File: before.Path, Text: after.Text})
			changes = append(changes, Change{before.Path, original.Mask(before.Text), original.Mask(after.Text), f.titles[before.Path], f.Printer})
		}
	}
	if err := advice.Save(original, edits...); err != nil {
		f.Errors = append(f.Errors, message.New("findinglist.not-fixed", message.Part("cause", message.Of(err))).Wrap(err))
	} else {
		f.Changes = changes
	}
}

func fileAt(s *policy.Snapshot, path string) policy.File {
	for _, file := range s.Files() {
		if file.Path == path {
			return file
		}
	}
	return policy.File{}
}

func appendOnce(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
