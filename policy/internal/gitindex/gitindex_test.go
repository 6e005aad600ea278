package gitindex

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sandline/policy/internal/config"
)

func TestTrackedAgreesWithGit(t *testing.T) {
	files := []string{"a", "data/p.csv", "data/患者.csv", "data/" + strings.Repeat("long", 50), "later", "z z"}
	for _, hash := range []string{"sha1", "sha256"} {
		for _, version := range []string{"2", "3", "4"} {
			dir := t.TempDir()
			git := func(args ...string) string {
				cmd := exec.Command("git", args...)
				cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}
				out, err := cmd.CombinedOutput()
				if err != nil {
					t.Fatalf("git %s: %v\n%s", args, err, out)
				}
				return string(out)
			}
			git("init", "--object-format", hash)
			for _, name := range files {
				file := filepath.Join(dir, name)
				if os.MkdirAll(filepath.Dir(file), 0o777) != nil || os.WriteFile(file, []byte(name), 0o666) != nil {
					t.Fatal("cannot write", file)
				}
			}
			if version != "2" {
				git("add", "--intent-to-add", "later") // an entry with extended flags
			}
			git("add", "a", "data", "z z")
			git("update-index", "--index-version", version)
			want := strings.Split(strings.TrimSuffix(git("ls-files", "-z"), "\x00"), "\x00")
			got := slices.Collect(Tracked(config.NewDisk(os.DirFS(dir)), config.Repository{GitDir: "/.git", CommonDir: "/.git"}))
			if !slices.Equal(got, want) {
				t.Errorf("%s, version %s: got %q, want %q", hash, version, got, want)
			}
		}
	}
}

func FuzzNames(f *testing.F) {
	entry := strings.Repeat("\x00", statSize+22)
	f.Add([]byte("DIRC\x00\x00\x00\x02\xff\xff\xff\xff" + entry + "a\x00"))
	f.Add([]byte("DIRC\x00\x00\x00\x04\x00\x00\x00\x02" + entry + "\x00ab\x00" + entry + "\xff\xff\xff\xffc\x00"))
	f.Fuzz(func(t *testing.T, index []byte) {
		names(bytes.NewReader(index), 20, func(name string) bool {
			if len(name) > len(index) || strings.Contains(name, "\x00") {
				t.Errorf("read the name %q", name)
			}
			return true
		})
	})
}
