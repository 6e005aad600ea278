package fixer

import "sandline/policy"

// Preview gives the change that an edit would make. It has no titles, so Show writes only its diff.
func Preview(s *policy.Snapshot, edit policy.FileEdit) Change {
	return Change{File: edit.File, Before: s.Mask(fileAt(s, edit.File).Text), After: s.Apply([]policy.FileEdit{edit}).Mask(edit.Text)}
}
