package platform

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

func TestSavesAtOnceLoseNothing(t *testing.T) {
	const savers = 16
	dir := t.TempDir()
	files := []string{filepath.Join(dir, "a/file"), filepath.Join(dir, "b/file")}
	var group sync.WaitGroup
	for i := range savers {
		group.Go(func() {
			err := Retry(func() error {
				var edits []Edit
				for _, file := range []string{files[i%2], files[1-i%2]} {
					before, _ := os.ReadFile(file)
					edits = append(edits, Edit{file, before, append(slices.Clone(before), 'x')})
				}
				return Save(edits...)
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	for _, file := range files {
		if content, _ := os.ReadFile(file); len(content) != savers {
			t.Errorf("%s kept %d of %d edits", file, len(content), savers)
		}
	}
}

func TestSaveMakesAllEditsOrNone(t *testing.T) {
	dir := t.TempDir()
	old, fresh, dangling := filepath.Join(dir, "old"), filepath.Join(dir, "fresh"), filepath.Join(dir, "dangling")
	if err := errors.Join(os.WriteFile(old, []byte("old"), 0o600), os.Symlink("nowhere", dangling)); err != nil {
		t.Fatal(err)
	}
	err := Save(Edit{old, []byte("old"), []byte("new")}, Edit{fresh, nil, []byte("new")}, Edit{dangling, nil, []byte("new")})
	content, _ := os.ReadFile(old)
	if entries, _ := os.ReadDir(dir); err == nil || string(content) != "old" || len(entries) != 2 {
		t.Errorf("error %v, content %q, folder %v", err, content, entries)
	}
}
