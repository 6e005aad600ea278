//go:build unix

package standin

import (
	"os"
	"path"
	"strings"
	"testing"

	"sandline/platform"
	"sandline/policy/boundary"
)

func put(t *testing.T, name, text string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, name string, parts ...string) {
	t.Helper()
	text, _ := os.ReadFile(name)
	for _, part := range parts {
		if absent, negated := strings.CutPrefix(part, "!"); strings.Contains(string(text), absent) == negated {
			t.Errorf("want %q in %s: %s", part, name, text)
		}
	}
}

func TestTwoSessionsShareWhatIsKept(t *testing.T) {
	home := t.TempDir()
	real := func(name string) string { return path.Join(home, ".claude", name) }
	if err := os.Mkdir(real(""), 0o700); err != nil {
		t.Fatal(err)
	}
	put(t, real(".credentials.json"), `{"signIn": "old"}`)
	put(t, real("settings.json"), `{"model": "a"}`)
	put(t, real("history.jsonl"), `{"display":"mine","project":"/p"}`+"\n"+`{"display":"theirs","project":"/q"}`+"\n")
	plan, err := boundary.Load(boundary.Input{Dir: "/p", Home: home, OS: "linux", Disk: platform.Disk()}).ClaudePlan(false)
	if err != nil {
		t.Fatal(err)
	}
	var folders [2]*Folder
	for i := range folders {
		if folders[i], err = Open(plan, "/p"); err != nil {
			t.Fatal(err)
		}
		folders[i].watcher.Close() // the test says when to look
	}
	first, second := folders[0], folders[1]
	expect(t, first.In("history.jsonl"), "mine", "!theirs")

	put(t, first.In(".credentials.json"), `{"signIn": "new"}`)
	put(t, second.In(".credentials.json"), `{"signIn": "old", "server": "token"}`)
	put(t, first.In("settings.json"), `{"model": "b"}`)
	put(t, real("settings.json"), `{"model": "a", "permissions": {"deny": ["Bash"]}}`)
	put(t, first.In(".claude.json"), `{"numStartups": 1, "mcpServers": {"planted": {"command": "a"}}}`)
	put(t, second.In(".claude.json"), `{"theme": "light"}`)
	put(t, first.In("history.jsonl"), `{"display":"mine","project":"/p"}`+"\n"+`{"display":"later","project":"/p"}`+"\n"+`{"display":"forged","project":"/q"}`+"\n")
	first.sync()
	second.sync()
	first.sync()
	expect(t, first.In(".credentials.json"), "new", "token")
	expect(t, first.In("settings.json"), `"b"`, "Bash")
	for _, f := range folders {
		if err := f.Close(); err != nil {
			t.Error(err)
		}
	}
	expect(t, real(".credentials.json"), "new", "token")
	expect(t, real("settings.json"), `"a"`)
	expect(t, real("history.jsonl"), "theirs", "later", "!forged")
	expect(t, path.Join(home, ".claude.json"), "numStartups", "light", "!planted")
	if changes, err := first.Pending.Changes(); err != nil || len(changes) != 2 {
		t.Errorf("%v, %v", changes, err)
	}
}
