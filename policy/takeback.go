package policy

import (
	"sandline/policy/internal/diff"
	"sandline/policy/message"
)

// TakeBack undoes those changes to the files that widened the boundary since an earlier snapshot, and
// keeps the rest. It has no edits unless each file is valid JSON in both.
func (s *Snapshot) TakeBack(earlier *Snapshot, files []string) Fix {
	return Fix{ID: "take-back", Title: s.printer().Text(message.New("editor.take-back")), change: diff.TakeBack(earlier.settings, s.settings, files)}
}
