package config

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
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
			settings := Load(Input{Dir: dir, RepoOnly: true, OS: "linux", Disk: NewDisk(os.DirFS("/"))})
			got := slices.Collect(settings.Tracked())
			if !slices.Equal(got, want) {
				t.Errorf("%s, version %s: got %q, want %q", hash, version, got, want)
			}
		}
	}
}
