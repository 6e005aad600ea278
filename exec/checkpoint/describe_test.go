//go:build linux || darwin

package checkpoint

import (
	"fmt"
	"strings"
	"testing"

	"sandline/policy/message"
)

func TestFoldersAndGitTakeOneRow(t *testing.T) {
	p := newRepository(t, "mkdir -p d/e; touch d/f d/e/f; echo x >README; git add README")
	var rows []string
	for _, row := range Folded(p.run("rm -r d; git reset -q --hard HEAD~").Checkpoint.Files) {
		rows = append(rows, fmt.Sprint(row.Change, " ", row.Path, " ", row.Within))
	}
	p.equal(rows, []string{"modified .git 4", "modified .git/refs/heads/main 0", "modified README 0", "deleted d 2"})
}

func TestEveryReasonHasWords(t *testing.T) {
	for _, r := range []Reason{Rebuilt, TooLarge, TooMany, OverLimit, NoRoom, Unreadable, Outside, Everyones, ChangedLater, Protected, InTheWay, OtherWorktree, HistoryGone, Damaged} {
		if text := (message.Printer{}).Text(r.Message()); text == "" || strings.Contains(text, r.Message().ID) {
			t.Errorf("%s: %q", r, text)
		}
	}
}
