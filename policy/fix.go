package policy

import "sandline/policy/internal/config"

// Fix is a change to settings files that a user can accept.
type Fix struct {
	// ID names the kind of change, in every language. It is unique among a finding's fixes.
	ID    string
	Title string
	// Safe fixes are meant only to tighten or repair. Nothing applies one as safe until Vet has kept it.
	Safe bool
	// Executable is a script that the fix makes executable. Such a fix has no Edits, and is never safe.
	Executable string

	change func(*config.Draft)
}

// Edit replaces the bytes from Start up to End with Text.
type Edit struct {
	Start, End int
	Text       string
}

// FileEdit is what a fix does to one file.
type FileEdit struct {
	File string
	// Create is set when the file does not exist yet.
	Create bool
	// Edits are sorted and do not overlap.
	Edits []Edit
	// Text is the file's text afterwards.
	Text string
}

// Edits works out the change, against the snapshot that offered the fix. It is empty when there
// is nothing to change.
func (f Fix) Edits() []FileEdit {
	var draft config.Draft
	if f.change != nil {
		f.change(&draft)
	}
	var files []FileEdit
	for _, changed := range draft.Edits() {
		file := FileEdit{File: changed.File.Path, Create: changed.File.Status == config.Absent, Text: changed.Text}
		for _, edit := range changed.Edits {
			file.Edits = append(file.Edits, Edit(edit))
		}
		files = append(files, file)
	}
	return files
}

// Apply gives the snapshot as it would be once the edits were saved.
func (s *Snapshot) Apply(edits []FileEdit) *Snapshot {
	var changes []config.FileEdit
	for _, edit := range edits {
		if f := s.settings.File(edit.File); f != nil {
			changes = append(changes, config.FileEdit{File: f, Text: edit.Text})
		}
	}
	return &Snapshot{s.settings.With(changes)}
}
