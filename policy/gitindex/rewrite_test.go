package gitindex

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestGitReadsARewrittenIndex(t *testing.T) {
	long := strings.Repeat("x", 200)
	for name, setup := range map[string]string{
		"version 2": ":",
		"version 3": "touch later; git add -N later",
		"version 4": "git update-index --index-version 4",
		"sha256":    "rm -rf .git; git init -q --object-format=sha256; git add -A",
		"split":     "git -c splitIndex.maxPercentChange=100 update-index --split-index; git config splitIndex.maxPercentChange 100; echo x >>f70; rm f3; touch g; git add -A",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			git := func(script string) string {
				command := exec.Command("sh", "-ec", script)
				command.Dir, command.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}
				output, err := command.CombinedOutput()
				if err != nil {
					t.Fatalf("%s: %v\n%s", script, err, output)
				}
				return string(output)
			}
			git("git init -q; mkdir data; touch data/a data/" + long + "; for n in $(seq 150); do : >f$n; done; git add -A; " + setup)
			const list = "git ls-files --stage -v"
			before, read := git(list), func(name string) ([]byte, error) { return os.ReadFile(filepath.Join(dir, ".git", name)) }
			data, _ := read("index")
			index, err := Parse(data, read)
			if err != nil || !MayHold(data, []string{"data"}) {
				t.Fatalf("the error is %v, or the folder was missed", err)
			}
			if usual := name == "version 2" || name == "version 3"; usual && MayHold(data, []string{"absent"}) {
				t.Error("it may hold what it does not")
			}
			index.Entries[0].SetMarks(SkipWorktree | AssumeUnchanged)
			if err := os.WriteFile(filepath.Join(dir, ".git/index"), index.Bytes(), 0o644); err != nil {
				t.Fatal(err)
			}
			if got := git("git fsck --no-dangling 2>/dev/null; " + list); got != "s"+before[1:] {
				t.Errorf("git lists\n%s", got)
			}
		})
	}
}

func FuzzParse(f *testing.F) {
	entry, sum := strings.Repeat("\x00", statSize+21)+"\x01a\x00", strings.Repeat("\x01", 20)
	f.Add([]byte("DIRC\x00\x00\x00\x02\x00\x00\x00\x01" + entry + sum))
	f.Add([]byte("DIRC\x00\x00\x00\x02\x00\x00\x00\x01" + entry + "link\x00\x00\x00\x14" + sum + sum))
	f.Fuzz(func(t *testing.T, data []byte) {
		mayHold := MayHold(data, []string{""})
		index, err := Parse(data, func(string) ([]byte, error) { return data, nil })
		if err != nil {
			return
		}
		if len(index.Entries) > 0 && !mayHold {
			t.Error("MayHold missed an entry")
		}
		written := index.Bytes()
		again, err := Parse(written, func(string) ([]byte, error) { return nil, fs.ErrNotExist })
		if err != nil || !bytes.Equal(again.Bytes(), written) {
			t.Errorf("it does not come back the same: %v", err)
		}
	})
}
