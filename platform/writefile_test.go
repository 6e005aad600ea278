package platform

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWriteFileKeepsModeAndLink(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	if err := os.WriteFile(target, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("target", link); err != nil {
		t.Fatal(err)
	}
	if err := WriteFile(link, []byte("old"), []byte("new")); err != nil {
		t.Fatal(err)
	}
	content, _ := os.ReadFile(target)
	info, _ := os.Stat(target)
	if _, err := os.Readlink(link); err != nil || string(content) != "new" || info.Mode().Perm() != 0o600 {
		t.Errorf("content %q, mode %v, link error %v", content, info.Mode(), err)
	}
}

func TestWriteFileLeavesAChangedFile(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	path := filepath.Join(dir, "file")
	if err := WriteFile(path, nil, []byte("theirs")); err != nil {
		t.Fatal(err)
	}
	for _, before := range [][]byte{nil, {}, []byte("stale")} {
		if err := WriteFile(path, before, []byte("ours")); err == nil || !strings.Contains(err.Error(), "changed after it was read") {
			t.Errorf("expecting %q: %v", before, err)
		}
	}
	content, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(dir); string(content) != "theirs" || len(entries) != 1 {
		t.Errorf("content %q, folder %v", content, entries)
	}
}
