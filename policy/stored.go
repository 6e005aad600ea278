package policy

// Stored gives the bytes of a file before and after one of this snapshot's edits. Before is nil if
// the edit creates the file.
func (s *Snapshot) Stored(edit FileEdit) (before, after []byte) {
	return s.settings.File(edit.File).Stored(edit.Text)
}
