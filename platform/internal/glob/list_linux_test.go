package glob

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestReadDirAgreesWithOS(t *testing.T) {
	dir := t.TempDir()
	err := errors.Join(os.Mkdir(dir+"/folder", 0o755), os.Symlink("folder", dir+"/link"), unix.Mkfifo(dir+"/pipe", 0o644))
	for index := range 600 { // more than one read's worth
		err = errors.Join(err, os.WriteFile(fmt.Sprint(dir, "/", strings.Repeat("é", index%50), index), make([]byte, index), 0o644))
	}
	if err != nil {
		t.Fatal(err)
	}
	describe := func(entries []fs.DirEntry, err error) (text string) {
		for _, entry := range entries {
			info, _ := entry.Info()
			text += fmt.Sprintln(entry.Name(), entry.IsDir(), entry.Type(), info.Size())
		}
		return fmt.Sprint(text, err)
	}
	for _, name := range []string{dir, dir + "/link", dir + "/pipe", dir + "/absent"} {
		if got, want := describe(ReadDir(name)), describe(os.ReadDir(name)); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, want)
		}
	}
}
