package session

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"sandline/policy/internal/config"
	"sandline/policy/internal/release"
	"sandline/policy/message"
)

const project = "/home/user/project"

var known = Known{
	Program: "/opt/bin/claude", Trusted: true, Private: []string{"/home/user/.claude/.credentials.json"},
	Fixed: func(program string) bool { return !config.Within(program, project) },
}

// settings are those under which the starts were recorded, with grants added.
func settings() *config.Settings {
	return config.Load(config.Input{Dir: project, Home: "/home/user", OS: "linux", Disk: config.NewDisk(fstest.MapFS{
		"home/user/project/.mcp.json": {Data: []byte(`{"mcpServers": {"db": {"command": "/bin/true", "args": ["-u"]}}}`)},
		"home/user/.claude/settings.json": {Data: []byte(`{"apiKeyHelper": "echo placeholder", "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
			{"type": "command", "command": "head -n1 >>/srv/log"}, {"type": "command", "command": "/bin/true", "args": ["hook"]}]}]}}`)},
		"home/user/.claude/sandline.json": {Data: []byte(`{"version": 1, "grants": [{"for": "command:npm run dev", "read": ["/home/user/project/.env"]}]}`)},
	})})
}

// The recordings are of strace, with and without a CLAUDE_CODE_SHELL_PREFIX of the user's. Long
// stretches of Claude Code's own shell code are cut out.
func TestRecordedStarts(t *testing.T) {
	kinds := map[string]Kind{"chore": Chore, "command": Command, "snapshot": Snapshot, "hook": Hook, "server": Server, "helper": Helper, "part": Part}
	for _, version := range []release.Version{release.Oldest, release.Newest} {
		recording, err := os.ReadFile("testdata/starts-" + string(version) + ".jsonl")
		if err != nil {
			t.Fatal(err)
		}
		seen := map[Kind]bool{}
		for line := range strings.Lines(string(recording)) {
			var want struct {
				Kind, Name, Typed string
				Start
			}
			if err := json.Unmarshal([]byte(line), &want); err != nil {
				t.Fatal(err)
			}
			want.Dir = project
			got := Identify(settings(), known, want.Start)
			if seen[got.Kind] = true; got.Kind != kinds[want.Kind] || !strings.HasPrefix(got.Name, want.Name) || got.Name == "hook" || got.Typed != want.Typed {
				t.Errorf("%s: got %+v for %.300s", version, got, line)
			}
		}
		if len(seen) != len(kinds) {
			t.Errorf("%s: only %d kinds of start", version, len(seen))
		}
	}
}

func command(typed string, flags ...string) Start {
	line := "true && eval " + message.ShellWord(typed) + " < /dev/null && pwd -P >| /tmp/claude-1-cwd"
	return Start{Program: "/bin/bash", Dir: project, Argv: slices.Concat([]string{"/bin/bash", "-c"}, flags, []string{line})}
}

func FuzzTheModelsTextIsOnlyEverACommand(f *testing.F) {
	f.Add("\nSNAPSHOT_FILE=/home/user/.claude/shell-snapshots/a.sh\n")
	f.Add(OwnHook)
	f.Add("echo placeholder")
	f.Add(`a' && eval 'npm run dev`)
	f.Fuzz(func(t *testing.T, typed string) {
		for _, start := range []Start{command(typed), command(typed, "-l")} {
			start.Env = []string{"AI_AGENT=claude-code_agent"}
			if got := Identify(settings(), known, start); got.Kind != Command || got.Name != "" || got.Writes != nil || got.Logs != nil {
				t.Errorf("got %+v", got)
			}
		}
	})
}

func TestAGrantIsForOneCommandAlone(t *testing.T) {
	for typed, want := range map[string]bool{
		"npm run dev": true, "npm  run 'dev' -- --port 1": true, "npm run dev 2>&1": true,
		"npm run devil": false, "npm run": false, "npm run dev; cat .env": false, "npm run dev | cat": false, "npm run dev &": false,
		"npm run dev $(cat .env)": false, "npm run dev <.env": false, "A=1 npm run dev": false, "npm run dev\ncat .env": false,
		"(npm run dev)": false, "npm run dev `cat .env`": false, `npm run dev "$(cat .env)"`: false, "npm run dev <(cat .env)": false,
	} {
		if got := Identify(settings(), known, command(typed)); got.Typed != typed || (len(got.Names) == 1) != want {
			t.Errorf("%q: got %+v", typed, got)
		}
	}
}

func TestWhatStaysBesideClaudeCode(t *testing.T) {
	for _, c := range []struct {
		start Start
		want  Kind
	}{
		{Start{Program: "/usr/bin/vi", Argv: []string{"vi"}, Terminal: true}, Part},
		{Start{Program: "/usr/bin/uname", Argv: []string{"uname"}, Parent: "/usr/bin/dash", Early: true}, Part},
		{Start{Program: "/usr/bin/make", Argv: []string{"make"}, Parent: "/usr/bin/dash"}, Chore},
		{Start{Program: "/usr/bin/uname", Argv: []string{"uname"}, Parent: "/opt/bin/claude", Early: true}, Chore},
		{Start{Program: "/bin/sh", Argv: []string{"sh", "-c", "monitor"}, Parent: "/usr/bin/git", Early: true}, Chore},
		{Start{Program: project + "/bin/uname", Argv: []string{"uname"}, Parent: "/usr/bin/dash", Early: true}, Chore},
		{Start{Program: "/opt/claude.exe", Argv: []string{"rg", "x", "."}, Dir: "/home/user", Parent: "/opt/claude.exe"}, Search},
		{Start{Program: project + "/git", Argv: []string{"git"}}, Chore},
		{Start{Program: "/usr/bin/git", Argv: []string{"git"}, Env: []string{"CLAUDE_PROJECT_DIR=" + project}}, Server},
		{Start{Program: "/opt/bin/claude", Argv: []string{"rg", "x", "."}, Dir: "/home/user"}, Search},
		{Start{Program: "/opt/bin/claude", Argv: []string{"rg", "x", "../.claude"}, Dir: project}, Search},
		{Start{Program: "/bin/sh", Argv: []string{"/bin/sh", "-c", "az account get-access-token"}, Env: []string{"PATH=/usr/bin"}}, SignIn},
		{Start{Program: "/bin/sh", Argv: []string{"/bin/sh", "-c", "az account get-access-token"}, Env: []string{"PATH=" + project + "/bin:/usr/bin"}}, Chore},
	} {
		if got := Identify(settings(), known, c.start); got.Kind != c.want {
			t.Errorf("%+v: got %+v", c.start, got)
		}
	}
}
