package decide

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "1000")
	m.Run()
}

type object = map[string]any

func engineOn(os, dir string, settings any) *Engine {
	text, _ := json.Marshal(settings)
	disk := fstest.MapFS{strings.TrimPrefix(dir, "/") + "/.claude/settings.json": {Data: text}}
	return For(config.Load(config.Input{Dir: dir, Home: "/h", ManagedDir: "/m", OS: os, Disk: config.NewDisk(disk)}))
}

func engine(settings any) *Engine { return engineOn("linux", "/h/p", settings) }

var (
	someRules = []string{
		"Bash", "Bash(*)", "Bash(make *)", "Bash(make a)", "Bash(make:*)", "Bash(* a)", "Bash(ls *)", "Bash(cat *)",
		"Bash(* | sh)", "Bash(make a && ls)", "Bash(dangerouslyDisableSandbox:true)", "Read", "Read(*)", "Read(.env)",
		"Read(//**)", "Read(src/**)", "Edit", "Edit(src/**)", "Edit(~/**)", "Write", "WebFetch", "WebFetch(domain:*)",
		"WebFetch(domain:*.example.com)", "mcp__db", "mcp__db__*", "*", "Agent(Plan)",
	}
	someCalls = []Call{
		{Tool: "Read", Input: object{"file_path": ".env"}}, {Tool: "Read", Input: object{"file_path": "/etc/x"}},
		{Tool: "Write", Input: object{"file_path": "src/x"}}, {Tool: "Edit", Input: object{"file_path": "~/.bashrc"}},
		{Tool: "WebFetch", Input: object{"url": "https://a.example.com/"}}, {Tool: "mcp__db__drop"},
		{Tool: "Agent", Input: object{"subagent_type": "Plan"}},
	}
	someCommands = []string{"make a", "ls", "cat .env", "sh", "make $X", "A=1 make a", "touch src/x", "ls > src/x", "rm -r /", "(make a)"}
)

func drawCall(t *rapid.T) Call {
	call := rapid.SampledFrom(someCalls).Draw(t, "call")
	if rapid.Bool().Draw(t, "bash") {
		commands := rapid.SliceOfN(rapid.SampledFrom(someCommands), 1, 3).Draw(t, "commands")
		line := strings.Join(commands, rapid.SampledFrom([]string{" && ", " | "}).Draw(t, "operator"))
		call = Call{Tool: "Bash", Input: object{"command": line, RetryParameter: rapid.Bool().Draw(t, "retry")}}
	}
	call.Mode = rapid.SampledFrom(Modes()).Draw(t, "mode")
	return call
}

// beforeAndAfter decides one call under random settings, and again with one more rule in a list.
// Negations are left out: they are written to take something back.
func beforeAndAfter(t *rapid.T, list string) (before, after Verdict) {
	lists := map[string][]string{}
	for _, name := range []string{"allow", "ask", "deny"} {
		lists[name] = append([]string{}, rapid.SliceOfN(rapid.SampledFrom(someRules), 0, 3).Draw(t, name)...)
	}
	settings := object{"permissions": lists, "sandbox": object{
		"enabled": rapid.Bool().Draw(t, "sandbox"), "autoAllowBashIfSandboxed": rapid.Bool().Draw(t, "auto-allow"),
		"excludedCommands": []string{"sh"},
	}}
	call := drawCall(t)
	before = engine(settings).Decide(call)
	at := rapid.IntRange(0, len(lists[list])).Draw(t, "place")
	lists[list] = slices.Insert(lists[list], at, rapid.SampledFrom(someRules).Draw(t, "added"))
	return before, engine(settings).Decide(call)
}

func TestADenyRuleNeverWidens(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := beforeAndAfter(t, "deny")
		if after.Decision.Wider(before.Decision) || after.Decision != Deny && after.Sandboxed != before.Sandboxed {
			t.Fatalf("%+v became %+v", before, after)
		}
	})
}

func TestAnAllowRuleNeverNarrowsOrLiftsARestriction(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := beforeAndAfter(t, "allow")
		restricted := before.Rule() != nil && before.Rule().Effect != rule.Allow
		if before.Decision.Wider(after.Decision) || restricted && after.Decision != before.Decision {
			t.Fatalf("%+v became %+v", before, after)
		}
	})
}

func TestEveryVerdictHasAReason(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v, _ := beforeAndAfter(t, "ask")
		chains := [][]Reason{v.Because}
		for _, part := range v.Parts {
			chains = append(chains, part.Because)
		}
		for _, chain := range chains {
			if len(chain) == 0 || slices.ContainsFunc(chain, func(r Reason) bool { return r.Message.IsZero() }) {
				t.Fatalf("%+v", v)
			}
		}
	})
}

func TestACallMeetsFewOfManyRules(t *testing.T) {
	var rules []string
	for i := range 1000 {
		rules = append(rules, fmt.Sprintf("Bash(npm run task%d *)", i), fmt.Sprintf("Read(src/part%d/*.key)", i))
	}
	deny := engine(object{"permissions": object{"deny": rules}}).rules[rule.Deny]
	if met := len(slices.Collect(deny.commands["Bash"].candidates("npm run task500 x"))); met > 3 {
		t.Errorf("a command meets %d rules", met)
	}
	for key, entries := range deny.reads().byKey {
		if len(entries) > 3 {
			t.Errorf("a path with the name %q meets %d rules", key, len(entries))
		}
	}
}

// Auto mode cannot be recorded, so this follows its documentation.
func TestAutoMode(t *testing.T) {
	e := engine(object{"permissions": object{
		"allow": []string{"Bash", "Bash(python3 *)", "Bash(make *)"}, "ask": []string{"Bash(git push *)"}, "deny": []string{"Bash(sudo *)"},
	}})
	for command, want := range map[string]Decision{
		"make a": Allow, "ls": Allow, "python3 x.py": Classifier, "terraform apply": Classifier, "git push": Ask, "sudo ls": Deny,
	} {
		if got := e.Bash(command, AutoMode, false).Decision; got != want {
			t.Errorf("%s: %s, want %s", command, got, want)
		}
	}
	for file, want := range map[string]Decision{"x": Allow, ".bashrc": Classifier} {
		if got := e.Decide(Call{Tool: "Write", Input: object{"file_path": file}, Mode: AutoMode}).Decision; got != want {
			t.Errorf("writing %s: %s, want %s", file, got, want)
		}
	}
}

func TestWindows(t *testing.T) {
	e := engineOn("windows", "C:/p", object{
		"sandbox": object{"enabled": true}, "permissions": object{"deny": []string{"Read(//c/data/**)", "Read(.env)"}},
	})
	for file, want := range map[string]Decision{`C:\data\x`: Deny, `C:\p\sub\.env`: Deny, `C:\p\x`: Allow, `D:\data\x`: Ask} {
		if got := e.Decide(Call{Tool: "Read", Input: object{"file_path": file}}).Decision; got != want {
			t.Errorf("reading %s: %s, want %s", file, got, want)
		}
	}
	if e.Bash("make", "", false).Sandboxed {
		t.Error("a command is sandboxed on native Windows")
	}
}

func FuzzDecide(f *testing.F) {
	for i, command := range someCommands {
		f.Add(someRules[i+2], command)
	}
	f.Fuzz(func(t *testing.T, ruleText, subject string) {
		e := engine(object{"permissions": object{"deny": []string{ruleText}, "blockReadsOutsideWorkingDirectories": true}})
		for _, tool := range []string{"Bash", "Read", "Write", "WebFetch"} {
			if v := e.Decide(Call{Tool: tool, Input: object{rule.PrimaryParameter(tool): subject}}); v.Because[0].Message.IsZero() {
				t.Errorf("%s: %s without a reason", tool, v.Decision)
			}
		}
	})
}
