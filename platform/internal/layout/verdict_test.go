//go:build linux

package layout

import "testing"

func TestFoldJoinsWhatDisksMay(t *testing.T) {
	for _, pair := range [][2]string{
		{".MCP.json", ".mcp.json"},
		{"hoo\u212as", "hooks"},
		{".gitcon\ufb01g", ".gitconfig"},
		{".g\u200cit", ".git"},
		{"caf\u00e9", "CAFE\u0301"},
		{"acce\u00df", "access"},
		{"config. ", "config"},
	} {
		if fold(pair[0]) != fold(pair[1]) {
			t.Errorf("%+q and %+q fold apart", pair[0], pair[1])
		}
	}
	if fold(".mcp.json") == fold("mcp.json") {
		t.Error("different names fold together")
	}
}

// A folder that cannot be examined is taken to fold, as one on a Windows drive does.
func TestVerdictWhereTheDiskMayFold(t *testing.T) {
	root := t.TempDir()
	found, err := Build([]Rule{{Kind: Writable, Path: root}, {Kind: Protected, Path: root + "/absent/.git/config", Tag: "rule"}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]Status{
		"/absent/.GIT":          Pinned,
		"/absent/.GIT/Config":   Denied,
		"/absent/.git/config/a": Denied,
		"/absent/.GIT/index":    Open,
		"-sibling":              Outside,
	} {
		if got, _ := found.Verdict(root + name); got != want {
			t.Errorf("%s: got %d, want %d", name, got, want)
		}
	}
}

func TestALatentFolderGrantsOnlyWhatIsNamed(t *testing.T) {
	home := t.TempDir()
	rules, _, err := Expand([]Rule{
		{Kind: Latent, Path: home}, {Kind: Matching, Path: home, Glob: "state.tmp.*"}, {Kind: Protected, Path: home + "/state.tmp.no"},
	})
	if err != nil {
		t.Fatal(err)
	}
	l, err := Build(append(rules, Rule{Kind: Writable, Path: home + "/late"}), nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]Status{
		"/other": Denied, "/state.tmp.1": Open, "/state.tmp.1/a": Open, "/state.tmp.no": Denied, "/late/a": Open, "x": Outside,
	} {
		if got, _ := l.Verdict(home + name); got != want {
			t.Errorf("%s has the status %d, want %d", name, got, want)
		}
	}
	if mounts, _ := l.Mounts(false); len(mounts) != 1 || mounts[0].Path != home || mounts[0].Access != ReadWrite {
		t.Errorf("the mounts are %+v", mounts)
	}
}
