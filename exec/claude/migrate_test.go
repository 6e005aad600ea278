//go:build unix

package claude

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"sandline/platform"
)

func lay(t *testing.T, files map[string]string) (dir string) {
	dir = t.TempDir()
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func contents(dir string) map[string]string {
	files := map[string]string{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error {
		if text, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
			files[name] = string(text)
		}
		return nil
	})
	return files
}

// stored is what release 0.1.0 leaves after two sessions, of which one was killed.
var stored = map[string]string{
	".credentials.json": "token", "plans/a.md": "plain plan", "file-history/plain/1@v1": "plain rewind",
	"file-history/sandline-0123456789abcdef/plans/a.md":            "plan",
	"file-history/sandline-0123456789abcdef/plans/b.md":            "other plan",
	"file-history/sandline-0123456789abcdef/file-history/id/2@v1":  "rewind",
	"file-history/sandline-1234567890123456/tasks/id/1.json":       "task",
	"file-history/sandline-1/config/.credentials.json":             "copy",
	"file-history/sandline-1/config/projects/-moved/id.jsonl":      "conversation",
	"file-history/sandline-1/config/agent-memory/helper/MEMORY.md": "memory",
}

func TestWhatTheStandInsHeldMovesToWhereClaudeCodeLooks(t *testing.T) {
	dir := lay(t, stored)
	want := map[string]string{
		".credentials.json": "token", "plans/a.md": "plain plan", "plans/a.md.sandline": "plan", "plans/b.md": "other plan",
		"file-history/plain/1@v1": "plain rewind", "file-history/id/2@v1": "rewind", "tasks/id/1.json": "task",
		"projects/-moved/id.jsonl": "conversation", "agent-memory/helper/MEMORY.md": "memory",
	}
	for range 2 {
		if err := moveStandIns(dir); err != nil || !maps.Equal(contents(dir), want) {
			t.Fatalf("got %v and %q", err, contents(dir))
		}
	}
}

func TestNothingMovesUnderARunningSessionOfThatRelease(t *testing.T) {
	dir := lay(t, stored)
	lock, err := platform.TryLock(dir + "/file-history/sandline-1")
	if err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	if err := moveStandIns(dir); err != nil || !maps.Equal(contents(dir), stored) {
		t.Errorf("got %v and %q", err, contents(dir))
	}
}
