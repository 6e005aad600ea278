package policy_test

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"sandline/policy"
)

// homeDisk fails the test if another share than its own is touched.
type homeDisk struct {
	t     *testing.T
	files fstest.MapFS
}

func (d homeDisk) Open(name string) (fs.File, error) {
	if strings.HasPrefix(name, `\`) && strings.Contains(name, "stranger") {
		d.t.Errorf("opened %s", name)
	}
	return d.files.Open(name)
}

func TestProjectOnAWindowsShareKeepsItsSettings(t *testing.T) {
	const share = `\\wsl.localhost\Debian`
	disk := homeDisk{t, fstest.MapFS{
		share + "/p/CLAUDE.md": {Data: []byte(`@\\stranger.example.com\x/y`)},
		share + "/p/.claude/settings.json": {Data: []byte(`{"permissions": {"deny": ["Read(/keys/**)", "Read(**/.env)"],
			"additionalDirectories": ["//stranger.example.com/x", "/\\/stranger.example.com/x"]}}`)},
	}}
	for _, dir := range []string{share + "/p", "//wsl.localhost/Debian/p"} {
		snapshot := policy.Load(policy.Input{
			Dir: dir, Home: "C:/Users/u", OS: "windows", Disk: disk,
			Buffers: map[string]string{dir + "/.claude/settings.local.json": `{"permissions": {"deny": ["Read(./notes)"]}}`},
		})
		snapshot.Findings()
		for file, want := range map[string]string{
			share + `\p\keys\a`: "deny", "//wsl.localhost/Debian/p/a/.env": "deny", "notes": "deny",
			share + `\p\README`: "allow", share + `\second`: "ask", `\\stranger.example.com\x\y`: "ask",
		} {
			verdict := snapshot.Decide(policy.Call{Tool: "Read", Input: map[string]any{"file_path": file}})
			if verdict.Decision != want {
				t.Errorf("in %s, reading %s: got %s, want %s", dir, file, verdict.Decision, want)
			}
		}
	}
}
