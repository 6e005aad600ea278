//go:build unix

package platform

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestWriteFileKeepsHardLinksAndAttributes(t *testing.T) {
	for _, linked := range []bool{false, true} {
		dir := t.TempDir()
		path, other := filepath.Join(dir, "file"), filepath.Join(dir, "file")
		if err := os.WriteFile(path, []byte("the old text"), 0o640); err != nil {
			t.Fatal(err)
		}
		if linked {
			other = filepath.Join(dir, "other")
			if err := os.Link(path, other); err != nil {
				t.Fatal(err)
			}
		}
		err := unix.Setxattr(path, "user.note", []byte("mine"), 0)
		hasAttributes := !errors.Is(err, unix.ENOTSUP)
		if err != nil && hasAttributes {
			t.Fatal(err)
		}
		if err := WriteFile(path, []byte("the old text"), []byte("new")); err != nil {
			t.Fatal(err)
		}
		if content, _ := os.ReadFile(other); string(content) != "new" {
			t.Errorf("linked %v: %s holds %q", linked, other, content)
		}
		value := make([]byte, 4)
		if _, err := unix.Getxattr(path, "user.note", value); hasAttributes && string(value) != "mine" {
			t.Errorf("linked %v: the attribute is %q (%v)", linked, value, err)
		}
	}
}
