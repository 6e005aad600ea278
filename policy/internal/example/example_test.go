package example

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bmatcuk/doublestar/v4"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/rule"
)

const projectFile, userFile = "/home/u/app/.claude/settings.json", "/home/u/.claude/settings.json"

func denying(file, text string) *config.Settings {
	quoted, _ := json.Marshal(text)
	disk := fstest.MapFS{file[1:]: {Data: []byte(`{"permissions": {"deny": [` + string(quoted) + `]}}`)}, "home/u/app/src/main.go": {}}
	return config.Load(config.Input{Dir: "/home/u/app", Home: "/home/u", ManagedDir: "/managed", OS: "linux", Disk: config.NewDisk(disk)})
}

func TestPath(t *testing.T) {
	for glob, want := range map[string]string{
		"":                "",
		"/etc/*.conf":     "/etc/name.conf",
		"a/**/b/**":       "a/folder/b/file",
		"logs/":           "logs",
		"part[0-9]?.csv":  "part0x.csv",
		`app/\[id\]/[é日]`: "app/[id]/é",
		"open[":           "open[",
	} {
		if got := Readable.Path(glob); got != want {
			t.Errorf("%q gives %q, want %q", glob, got, want)
		}
	}
}

func TestRulesAndGlobsMatchTheirPaths(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", ".env", "é", "x*", "?", "[0-9]", "[ab]", "[!a]", "[^a-c]", `\[`, `\#`}
	for range 2000 {
		names := make([]string, 1+random.IntN(4))
		for i := range names {
			for range 1 + random.IntN(3) {
				names[i] += pieces[random.IntN(len(pieces))]
			}
			if random.IntN(4) == 0 {
				names[i] = "**"
			}
		}
		glob, style := strings.Join(names, "/"), Style(random.IntN(3))
		for _, file := range []string{style.Path(glob), style.DeepPath(glob)} {
			if !rule.ParsePath("/"+glob, rule.Deny).Match(file) || !doublestar.MatchUnvalidated(glob, file) {
				t.Fatalf("%q does not match %q", glob, file)
			}
		}
	}
}

func TestARuleMatchesItsCall(t *testing.T) {
	for text := range strings.SplitSeq("Bash,Bash(git push:*),Bash(git * main),Read(.env),Read(logs/),Edit(//etc/**/*.conf),Read(~/.ssh/**),"+
		"WebFetch,WebFetch(domain:*.example.com),mcp__db,mcp__db__*,Skill(deploy),Agent(Explore),"+RetryRule, ",") {
		s := denying(projectFile, text)
		for _, style := range []Style{Probe, Witness, Readable} {
			call, found := style.Call(s, s.Rules(rule.Deny)[0])
			if by := decide.For(s).Decide(call).Rule(); !found || by == nil || by.Text != text {
				t.Errorf("%s does not match %v", text, call)
			}
		}
	}
}

func TestACallIsMatchedByItsRule(t *testing.T) {
	for _, c := range []struct {
		file string
		call decide.Call
		want string
	}{
		{projectFile, Bash("make test"), "Bash(make test)"},
		{projectFile, Bash("rm *.o"), ""},
		{projectFile, Read("/home/u/app/app/[id]/page (1).tsx"), `Read(/app/\[id\]/page \(1\).tsx)`},
		{projectFile, Read("/home/u/app/src"), "Read(/src/**)"},
		{projectFile, Read("/home/u/app/~/x"), "Read(/~/x)"},
		{projectFile, Write("/home/u/.zshrc"), "Edit(~/.zshrc)"},
		{projectFile, Write("/etc/hosts"), "Edit(//etc/hosts)"},
		{userFile, Read("/home/u/app/src/main.go"), "Read(./src/main.go)"},
		{projectFile, Fetch("Docs.Example.com", 8443), "WebFetch(domain:docs.example.com)"},
		{projectFile, Named("Skill", "deploy"), "Skill(deploy)"},
		{projectFile, decide.Call{Tool: ServerRule("my.db") + "__query"}, "mcp__my_db__query"},
	} {
		s := denying(c.file, "WebSearch")
		got := RuleFor(s, s.File(c.file), c.call)
		if got != c.want || got != "" && decide.For(denying(c.file, got)).Decide(c.call).Decision != decide.Deny {
			t.Errorf("%v gives %q, want %q to deny it", c.call, got, c.want)
		}
	}
}
