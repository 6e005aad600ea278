package policy

import (
	"sandline/policy/internal/diff"
	"sandline/policy/message"
)

// TakeBack undoes those changes to the files that widened the boundary since an earlier snapshot, and
// keeps the rest. That is possible only if each file is valid JSON in both. Its edits take several diffs to find.
func (s *Snapshot) TakeBack(earlier *Snapshot, files []string) (fix Fix, possible bool) {
	change := diff.TakeBack(earlier.settings, s.settings, files)
	return Fix{ID: "take-back", Title: s.say(message.New("editor.take-back")), change: change}, change != nil
}
