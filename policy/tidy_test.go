package policy_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sandline/policy"
	"sandline/policy/conformance"
)

func allowing(rules ...string) string {
	text, _ := json.Marshal(map[string]any{"permissions": map[string]any{"allow": rules}})
	return string(text)
}

func removedBy(steps []policy.TidyStep) (rules []string) {
	for _, step := range steps {
		for _, r := range step.Remove {
			rules = append(rules, r.Text)
		}
	}
	return rules
}

// In each list, a rule that starts with "-" must go and the others must stay.
func TestTidyRemovesWhatApprovesNothing(t *testing.T) {
	for _, rules := range [][]string{
		{"-Bash(npm run build)", "Bash(npm run *)", "-Bash(npm run test:*)", "-Bash(npm run:*)", "Bash(npm test)", "-Bash(npm test)"},
		{"Bash(git *)", "Bash(git*)x", "Bash(gitk)", "-Bash(git * main)"},
		{"Bash(make *)", "-Bash(make a && make b)", "-Bash(make 2>&1 | tail -5)", "Bash(make a && ./run)", "Bash(make $(cat targets))"},
		{"-Bash(done)", "-Bash(do echo $f)", "-Bash(for:*)", "-Bash(if [ -f a ])", "-Bash(fi)", "Bash(for f in a b; do make $f; done)", "Bash(docker ps)"},
		{"Read(~/docs/**)", "-Read(~/docs/a/*.md)", "-Read(//home/user/docs/a/**)", "Edit(~/docs/a/**)"},
		{"Edit(/src/**)", "Edit(!src/gen)", "Edit(/src/gen/**)"},
		{"Read(*)", "Read(~/docs/**)", "Edit", "Edit(~/docs/**)", "WebFetch", "WebFetch(domain:example.com)"},
		{"WebFetch(domain:*.example.com)", "-WebFetch(domain:a.example.com)", "WebFetch(domain:example.com)"},
		{"mcp__db", "-mcp__db__query", "-mcp__db__*", "-mcp__gone__query", "mcp__mine__query", "mcp__claude_ai_Mail__search", "mcp__ide__open"},
		{"-Read(~/gone/**)", "-Bash(/opt/gone/tool *)", "-Edit(/gone/**)", "Edit(/dist/**)", "Read(//tmp/out/**)", "Bash(./target/tool *)"},
	} {
		var written, want []string
		for _, text := range rules {
			text, goes := strings.CutPrefix(text, "-")
			if written = append(written, text); goes || text == "Bash(git*)x" {
				want = append(want, text)
			}
		}
		s := laptop{
			localFile: allowing(written...), ".gitignore": "/dist/\n", "src/gen/": "", "~/docs/a/": "",
			".mcp.json": `{"mcpServers": {"db": {"command": "db"}}}`, "~/.claude.json": `{"mcpServers": {"mine": {"command": "mine"}}}`,
		}.load(t)
		result, err := s.Tidy(policy.TidyOptions{})
		if got := removedBy(result.Redundant); err != nil || !slices.Equal(got, want) || result.After != len(rules)-len(want) {
			t.Errorf("removes %q, want %q (%v)", got, want, err)
		}
	}
}

func TestTidyKeepsRulesThatOthersNeed(t *testing.T) {
	result, _ := laptop{
		adminFile: allowing("Bash(done)"),
		userFile:  allowing("Bash(make *)", "Bash(go test ./a)", "mcp__elsewhere", "Edit(src/**)"),
		teamFile:  allowing("Bash(make all)", "Bash(go test *)", "Bash(cargo build)"),
		localFile: allowing("Bash(make lint)", "Bash(go test ./b)", "Bash(cargo *)"),
	}.load(t).Tidy(policy.TidyOptions{})
	if got := removedBy(result.Redundant); !slices.Equal(got, []string{"Bash(make lint)", "Bash(go test ./b)"}) {
		t.Errorf("removes %q", got)
	}
}

func TestTidyMergesOnlyWhatNamesOneJob(t *testing.T) {
	for command, want := range map[string]string{
		"go test ./X": "go test", "npm run build -- --X": "npm run build", "pytest tests/X.py": "pytest", "python3 -m pytest X.py": "python3 -m pytest",
		"./scripts/check.sh X": "./scripts/check.sh", "git add X.go": "git add", "gh pr view 1 --json X": "gh pr view", "cd web && npx tsc -p X": "npx tsc",
		"terraform plan -out X": "terraform plan",
		"python3 -c X":          "", "python3 X.py": "", "curl https://X.example": "", "rm X": "", "git push origin X": "", "git reset X": "", "sudo ls X": "", "bash -c X": "",
		"docker run X": "", "gh api repos/X": "", "gh repo delete X": "", "npm install X": "", "sed -i s/a/b/ X": "", "ssh host X": "", "mytool --X": "", "terraform -X": "",
	} {
		s := laptop{localFile: allowing("Bash("+strings.Replace(command, "X", "One", 1)+")", "Bash("+strings.Replace(command, "X", "Two", 1)+")"), "web/": ""}.load(t)
		result, _ := s.Tidy(policy.TidyOptions{})
		got := ""
		for _, step := range result.Merges {
			got += strings.TrimSuffix(strings.TrimPrefix(step.Add, "Bash("), " *)")
		}
		if got != want || result.Edits() != nil {
			t.Errorf("%s: offers %q, want %q; changes %v unasked", command, got, want, result.Edits())
		}
	}
}

var (
	tidyCommands = []string{
		"make", "make a", "make a b", "make b", "makeself", "git add a", "git add b", "git push", "git push -f", "npm run a", "npm run a -x", "npm run a -y",
		"go test ./a", "go test ./b", "go test -v ./a | tail", "go vet ./a", "go vet ./b",
		"make a && git add a", "make a | tail", "make a > ~/out/a", "FOO=1 make a", "timeout 5 make a", "cat ~/docs/a", "for f in a; do make $f; done", "make $(ls)",
	}
	tidyPaths = []string{"src/a.go", "src/gen/a.go", "a.go", "~/docs/a", "~/docs/deep/a.md", "~/out/a", "~/gone/a"}
	tidyRules = strings.Split("Bash,Bash(*),Bash(make *),Bash(make:*),Bash(make*),Bash(make a *),Bash(make a:*),Bash(git *),Bash(git add *),Bash(git * a),Bash(* -f),"+
		"Bash(npm run *),Bash(cat *),Bash(done),Bash(do make $f),Bash(for:*),Read,Read(*),Edit,Edit(**),Edit(*.go),Edit(src/**),Edit(/src/gen/**),Edit(!src/gen),Edit(!*.go),"+
		"Edit(./src/a.go),Read(~/docs/**),Read(~/docs/*),Read(~/docs/**/*.md),Read(~/**),Edit(~/out/**),Edit(~/out/a),Edit(~/gone/**),Write(src/**),WebFetch,"+
		"WebFetch(domain:*),WebFetch(domain:*.a.test),WebFetch(domain:x.a.test),mcp__db,mcp__db__*,mcp__db__query,mcp__gone__query", ",")
)

func generateRuleFile(t *rapid.T) string {
	rules := slices.Clone(tidyRules)
	for _, command := range tidyCommands {
		rules = append(rules, "Bash("+command+")")
	}
	list := func(least, most int) []string {
		return append([]string{}, rapid.SliceOfN(rapid.SampledFrom(rules), least, most).Draw(t, "rules")...)
	}
	text, _ := json.Marshal(map[string]any{
		"sandbox":     map[string]any{"enabled": rapid.Bool().Draw(t, "enabled"), "autoAllowBashIfSandboxed": rapid.Bool().Draw(t, "auto")},
		"permissions": map[string]any{"allow": append(list(5, 16), "Bash(go vet ./a)", "Bash(go vet ./b)"), "ask": list(0, 1), "deny": list(0, 1)},
	})
	return string(text)
}

// answers puts a fixed set of questions to the engine and the sandbox, apart from what tidy itself compares.
func answers(t *testing.T, s *policy.Snapshot) map[string]string {
	all, box := map[string]string{}, sandboxOf(t, s)
	ask := func(tool string, input map[string]any) {
		for _, mode := range []string{"default", "acceptEdits", "plan", "auto", "dontAsk"} {
			all[fmt.Sprint(mode, " ", tool, input)] = s.Decide(policy.Call{Tool: tool, Input: input, Mode: mode}).Decision
		}
	}
	for _, command := range tidyCommands {
		ask("Bash", map[string]any{"command": command})
		ask("Bash", map[string]any{"command": command, "dangerouslyDisableSandbox": true})
	}
	for _, name := range tidyPaths {
		file := conformance.Place(name)
		ask("Read", map[string]any{"file_path": file})
		ask("Edit", map[string]any{"file_path": file})
		all["default command reads "+name], all["default command writes "+name] = string(box.Read(file).Decision), string(box.Write(file).Decision)
	}
	for _, host := range []string{"a.test", "x.a.test", "b.test"} {
		ask("WebFetch", map[string]any{"url": "https://" + host + "/"})
		all["default command connects "+host] = string(box.Host(host, 443).Decision)
	}
	ask("mcp__db__query", nil)
	ask("mcp__gone__query", nil)
	return all
}

func TestTidyWidensNothing(t *testing.T) {
	width := map[string]int{"deny": 0, "ask": 1, "classifier": 2, "allow": 3}
	removed, merged := 0, 0
	for seed := range 60 {
		l := laptop{".mcp.json": `{"mcpServers": {"db": {"command": "db"}}}`, "src/gen/": "", "src/a.go": "", "~/docs/deep/": "", "~/out/a": ""}
		for i, file := range []string{localFile, teamFile, userFile}[:1+seed%3] {
			l[file] = rapid.Custom(generateRuleFile).Example(3*seed + i)
		}
		s := l.load(t)
		result, err := s.Tidy(policy.TidyOptions{})
		if err != nil {
			t.Fatalf("%v\n%v", err, l)
		}
		removed += result.Before - result.After
		after := s.Apply(result.Edits())
		is := answers(t, after)
		for question, was := range answers(t, s) {
			// A scoped rule approves a retry and a bare Bash does not, so retries may narrow.
			mayNarrow := !strings.HasPrefix(question, "default") || strings.Contains(question, "gone") || strings.Contains(question, "dangerously")
			if width[is[question]] > width[was] || is[question] != was && !mayNarrow {
				t.Errorf("seed %d: %s was %s, and is %s without %q\n%v", seed, question, was, is[question], removedBy(result.Redundant), l)
			}
		}
		withMerges, _ := s.Tidy(policy.TidyOptions{Merge: true})
		after = s.Apply(withMerges.Edits())
		for _, step := range withMerges.Merges {
			merged++
			for _, f := range after.Findings() {
				if f.Value == step.Add {
					t.Errorf("seed %d: check flags a merged rule: %s", seed, f.Message)
				}
			}
		}
	}
	if removed < 200 || merged == 0 {
		t.Errorf("only %d rules were removed and %d merged, which shows little", removed, merged)
	}
}

func TestCheckReportsWhatTidyWouldRemoveForEveryone(t *testing.T) {
	s := laptop{
		teamFile:  allowing("Bash(make *)", "Bash(make all)", "mcp__teammates__search"),
		localFile: allowing("Bash(make lint)", "Bash(done)", "mcp__gone__search"),
	}.load(t)
	var reported []string
	for _, f := range s.Findings() {
		if f.Check == "redundant-rule" && f.Severity == "info" {
			reported = append(reported, f.Value)
		}
	}
	if want := []string{"Bash(make all)", "Bash(make lint)", "Bash(done)", "mcp__gone__search"}; !slices.Equal(reported, want) {
		t.Errorf("reports %q, want %q", reported, want)
	}
}
