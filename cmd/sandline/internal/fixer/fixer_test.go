package fixer

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"sandline/platform"
	"sandline/policy"
)

const broken = "{\r\n\t\"permissions\": {\"deny\": [\"Write(~/患者)\",]}\r\n}\r\n"

var everything = Options{Wanted: func(policy.Finding) bool { return true }, Writable: func(policy.File) bool { return true }}

// project saves a settings file and loads it.
func project(t *testing.T, content []byte) (*policy.Snapshot, string) {
	t.Helper()
	dir := t.TempDir()
	file := filepath.Join(dir, "settings.json")
	if err := os.WriteFile(file, content, 0o666); err != nil {
		t.Fatal(err)
	}
	dir = filepath.ToSlash(dir)
	return policy.Load(policy.Input{Dir: dir, Home: dir + "/home", OS: "linux", Disk: platform.Disk(), LooseFile: filepath.ToSlash(file)}), file
}

func asUTF16(text string) []byte {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	return data
}

func TestEncodingAndLineEndsAreKept(t *testing.T) {
	snapshot, file := project(t, asUTF16(broken))
	outcome := Fix(snapshot, everything)
	got, _ := os.ReadFile(file)
	if want := asUTF16(strings.NewReplacer("Write", "Edit", ",]", "]").Replace(broken)); !bytes.Equal(got, want) || len(outcome.Changes) != 1 {
		t.Errorf("file holds %q after %+v", got, outcome)
	}
}

func TestAFileThatChangedMeanwhileIsLeftAlone(t *testing.T) {
	snapshot, file := project(t, []byte(broken))
	const theirs = `{"model": "theirs"}`
	if err := os.WriteFile(file, []byte(theirs), 0o666); err != nil {
		t.Fatal(err)
	}
	outcome := Fix(snapshot, everything)
	if got, _ := os.ReadFile(file); string(got) != theirs || len(outcome.Changes) != 0 || len(outcome.Errors) != 1 {
		t.Errorf("file holds %q after %+v", got, outcome)
	}
}
