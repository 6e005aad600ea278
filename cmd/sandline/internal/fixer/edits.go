package fixer

import (
	"sandline/platform"
	"sandline/policy"
)

// Preview gives the change that an edit would make. It has no titles, so Show writes only its diff.
func Preview(s *policy.Snapshot, edit policy.FileEdit) Change {
	return Change{File: edit.File, Before: s.Mask(fileAt(s, edit.File).Text), After: s.Apply([]policy.FileEdit{edit}).Mask(edit.Text)}
}

// Save writes all the edits or none, each in its file's own encoding. It fails with
// platform.ErrChanged if a file has changed since the snapshot read it.
func Save(s *policy.Snapshot, edits ...policy.FileEdit) error {
	stored := make([]platform.Edit, len(edits))
	for i, edit := range edits {
		stored[i].Path = edit.File
		stored[i].Before, stored[i].After = s.Stored(edit)
	}
	return platform.Save(stored...)
}
