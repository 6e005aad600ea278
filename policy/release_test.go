package policy_test

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"sandline/policy"
)

// releaseMachine holds files by path. A text that starts with "-> " is a link. A later file is newer.
func releaseMachine(files ...[2]string) policy.Input {
	disk := fstest.MapFS{"h/p": {Mode: fs.ModeDir}}
	for i, file := range files {
		entry := &fstest.MapFile{Data: []byte(file[1]), ModTime: time.Unix(int64(i+1), 0)}
		if target, isLink := strings.CutPrefix(file[1], "-> "); isLink {
			entry.Data, entry.Mode = []byte(target), fs.ModeSymlink
		}
		disk[file[0]] = entry
	}
	return policy.Input{Dir: "/h/p", Home: "/h", ManagedDir: "/m", OS: "linux", Env: []string{"PATH=/none:/usr/bin:/opt/bin"}, Disk: disk}
}

func nativeInstall(version string) [][2]string {
	return [][2]string{{"h/.local/share/claude/versions/" + version, ""}, {"h/.local/bin/claude", "-> ../share/claude/versions/" + version}}
}

func npmInstall(prefix, version string) [][2]string {
	const folder = "lib/node_modules/@anthropic-ai/claude-code/"
	return [][2]string{
		{prefix + "/" + folder + "package.json", `{"name": "x", "version": "` + version + `"}`},
		{prefix + "/" + folder + "bin/claude.exe", ""}, {prefix + "/bin/claude", "-> ../" + folder + "bin/claude.exe"},
	}
}

func transcriptBy(name string, versions ...string) [][2]string {
	var text strings.Builder
	for _, version := range versions {
		text.WriteString(`{"message":{"content":"` + strings.Repeat(`\"sessionId\":\"s\",\"version\":\"1.0.0\" `, 4000) + `"},"sessionId":"s","version":"` + version + "\"}\n")
	}
	return [][2]string{{"h/.claude/projects/-h-p/" + name + ".jsonl", text.String()}}
}

func TestWhichReleaseIsJudged(t *testing.T) {
	named := [][2]string{{"h/p/.sandline.json", `{"version": 1, "claudeVersion": "2.1.300"}`}}
	managed := func(key, version string) [][2]string {
		return [][2]string{{"m/managed-settings.json", `{"` + key + `": "` + version + `"}`}}
	}
	for name, c := range map[string]struct {
		files  [][2]string
		change func(*policy.Input)
		want   string
	}{
		"nothing":                 {nil, nil, "2.1.358 newest"},
		"the native link":         {nativeInstall("2.1.317"), nil, "2.1.317 installed"},
		"npm":                     {npmInstall("usr", "2.1.280"), nil, "2.1.280 installed"},
		"Homebrew":                {[][2]string{{"opt/Caskroom/claude-code/2.1.290/claude", ""}, {"opt/bin/claude", "-> ../Caskroom/claude-code/2.1.290/claude"}}, nil, "2.1.290 installed"},
		"the oldest of two":       {slices.Concat(nativeInstall("2.1.350"), npmInstall("usr", "2.1.280")), nil, "2.1.280 installed"},
		"one hidden on the PATH":  {slices.Concat(npmInstall("usr", "2.1.350"), npmInstall("opt", "2.1.280")), nil, "2.1.350 installed"},
		"the latest transcript":   {slices.Concat(transcriptBy("b", "2.1.250"), transcriptBy("a", "2.1.260", "2.1.310")), nil, "2.1.310 installed"},
		"an editor's older copy":  {slices.Concat(nativeInstall("2.1.350"), transcriptBy("a", "2.1.310")), nil, "2.1.310 installed"},
		"an update since":         {slices.Concat(transcriptBy("a", "2.1.310"), nativeInstall("2.1.350")), nil, "2.1.350 installed"},
		"a broken package":        {npmInstall("usr", `"`), nil, "2.1.358 newest"},
		"the project's":           {named, nil, "2.1.300 project"},
		"the machine's comes 1st": {slices.Concat(named, nativeInstall("2.1.317")), nil, "2.1.317 installed"},
		"repo only":               {nativeInstall("2.1.317"), func(in *policy.Input) { in.RepoOnly = true }, "2.1.358 newest"},
		"repo only, named":        {slices.Concat(named, nativeInstall("2.1.317")), func(in *policy.Input) { in.RepoOnly = true }, "2.1.300 project"},
		"asked":                   {nativeInstall("2.1.317"), func(in *policy.Input) { in.ClaudeVersion = "v2.1.260 (Claude Code)" }, "2.1.260 asked"},
		"the variable":            {nativeInstall("2.1.317"), func(in *policy.Input) { in.Env = []string{"SANDLINE_CLAUDE_VERSION=newest"} }, "2.1.358 asked"},
		"below the minimum":       {slices.Concat(managed("requiredMinimumVersion", "2.1.330"), nativeInstall("2.1.317")), nil, "2.1.330 required"},
		"above the maximum":       {managed("requiredMaximumVersion", "2.1.320"), nil, "2.1.320 required"},
	} {
		in := releaseMachine(c.files...)
		if c.change != nil {
			c.change(&in)
		}
		if got := policy.Load(in).Release(); got.Version+" "+got.Basis != c.want || got.Note != "" {
			t.Errorf("%s: %+v, want %s", name, got, c.want)
		}
	}
}

func TestReleasesBeyondThoseKnownGetANote(t *testing.T) {
	for version, want := range map[string]string{"2.0.9": "judged as 2.1.246", "2.1.1000": "judged as 2.1.358"} {
		s := policy.Load(releaseMachine(nativeInstall(version)...))
		text := s.Explain(policy.Call{Tool: "Bash", Input: map[string]any{"command": "ls"}}).Text()
		if strings.Count(text, want) != 1 || !strings.Contains(text, "~/.local/bin/claude") {
			t.Errorf("%s: %s", version, text)
		}
	}
}

func TestOurSandboxKeepsTheNewestBoundary(t *testing.T) {
	in := releaseMachine([2]string{"h/.ssh/id_ed25519", "key"}, [2]string{"h/p/.claude/settings.json",
		`{"sandbox": {"enabled": true, "filesystem": {"deny": ["/h/p/private"]}}}`}, [2]string{"h/p/private/a", ""})
	in.ClaudeVersion = "2.1.246"
	box, err := policy.Load(in).Sandbox(policy.SandboxOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range []string{"/h/.ssh/id_ed25519", "/h/p/private/a"} {
		if access := box.Read(file); access.Decision != "deny" {
			t.Errorf("reading %s: %+v", file, access)
		}
	}
	// This file loads in 2.1.246, which does not know the key, and is dropped in the newest.
	in = releaseMachine([2]string{"h/p/.claude/settings.json", `{"permissions": {"deny": ["Read(.env)"], "denyInsteadOfPrompting": 1}}`})
	in.ClaudeVersion = "2.1.246"
	if _, err := policy.Load(in).Sandbox(policy.SandboxOptions{}); err == nil {
		t.Error("the sandbox starts without a dropped file's denials")
	}
}
