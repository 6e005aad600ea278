package fixer

import (
	"sandline/platform"
	"sandline/policy"
)

// Preview gives the change that an edit would make. It has no titles, so Show writes only its diff.
func Preview(s *policy.Snapshot, edit policy.FileEdit) Change {
	return Change{File: edit.File, Before: s.Mask(fileAt(s, edit.File).Text), After: s.Apply([]policy.FileEdit{edit}).Mask(edit.Text)}
}

// Save writes an edit in the file's own encoding, unless the file has changed since the snapshot read it.
func Save(s *policy.Snapshot, edit policy.FileEdit) error {
	file := fileAt(s, edit.File)
	var stored []byte
	if file.Exists {
		stored = append([]byte{}, file.Encode(file.Text)...)
	}
	return platform.WriteFile(file.Path, stored, file.Encode(edit.Text))
}
