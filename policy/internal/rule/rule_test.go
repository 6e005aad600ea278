package rule

import (
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for _, tt := range []struct {
		text    string
		effect  Effect
		kind    Kind
		problem Problem
		repair  string
	}{
		{"Bash", Allow, WholeTool, NoProblem, ""},
		{"Bash(*)", Deny, WholeTool, NoProblem, ""},
		{"mcp__db__get_*", Allow, WholeTool, NoProblem, ""},
		{"mcp__*", Deny, WholeTool, NoProblem, ""},
		{`Bash(python3 -c "print(1)")`, Allow, OnCommand, NoProblem, ""},
		{"Bash(npm run test:* --ci)", Allow, OnCommand, NoProblem, ""},
		{"Bash(timeout:*)", Allow, OnCommand, NoProblem, ""},
		{"Bash(command:*)", Allow, OnCommand, NoProblem, ""},
		{"Bash(dangerouslyDisableSandbox : true)", Ask, OnParameter, NoProblem, ""},
		{`Read(app/\[id\]/**)`, Deny, OnPath, NoProblem, ""},
		{"WebFetch(domain:[::1])", Deny, OnDomain, NoProblem, ""},
		{"Task(Plan)", Deny, OnName, NoProblem, ""},
		{"Skill(review *)", Deny, OnName, NoProblem, ""},

		{"", Deny, Dead, Malformed, ""},
		{"Bash(rm *", Deny, Dead, Malformed, "Bash(rm *)"},
		{"Bash(rm *) ", Deny, Dead, Malformed, "Bash(rm *)"},
		{"Bash (rm *)", Deny, Dead, SpaceInName, "Bash(rm *)"},
		{"bash(rm *)", Deny, Dead, MiscasedTool, "Bash(rm *)"},
		{"Shell(rm *)", Deny, Dead, UnknownTool, ""},
		{"Bash()", Deny, Dead, EmptyParentheses, ""},
		{"mcp__*", Allow, Dead, AllowGlob, ""},
		{"B*(rm *)", Deny, Dead, GlobContent, ""},
		{"mcp__db__drop(*)", Deny, Dead, MCPContent, "mcp__db__drop"},
		{"Bash(command:rm *)", Deny, Dead, PrimaryParameterRule, "Bash(rm *)"},
		{"Bash(run_in_background:true)", Allow, Dead, AllowParameter, ""},
		{"Write(.env)", Deny, Dead, PathOnWrongTool, "Edit(.env)"},
		{"Grep(.env)", Deny, Dead, PathOnWrongTool, "Read(.env)"},
		{"WebFetch(example.com)", Deny, Dead, NoDomainPrefix, "WebFetch(domain:example.com)"},
		{"WebFetch(domain:https://example.com/a)", Deny, Dead, NotAHost, "WebFetch(domain:example.com)"},
		{"WebSearch(news)", Deny, Dead, SearchContent, ""},
		{"Agent(Plan)", Ask, Dead, AskByName, ""},
		{"Agent(P*)", Deny, Dead, StarInName, ""},
		{"Read(secrets:*)", Deny, Dead, ColonStarOnPath, ""},

		{"Bash(:*)", Deny, OnCommand, EmptyPrefix, ""},
		{"Bash(git:* push)", Deny, OnCommand, ColonStarInside, "Bash(git * push)"},
		{"Bash(rm -rf /*:*)", Deny, OnCommand, StarInPrefix, "Bash(rm -rf /*)"},
		{"Bash(rm :*)", Deny, OnCommand, SpaceBeforeColonStar, "Bash(rm *)"},
		{"Read(*.{pem,key})", Deny, OnPath, BracesInPath, ""},
		{`Read(secrets\**)`, Deny, OnPath, BackslashInPath, "Read(secrets/**)"},
		{"Read($HOME/.ssh/**)", Deny, OnPath, VariableInPath, "Read(~/.ssh/**)"},
		{"Read(../notes)", Deny, OnPath, DotsInPath, ""},
	} {
		r := Parse(tt.text, tt.effect)
		if r.Kind != tt.kind || r.Problem != tt.problem || r.Repair() != tt.repair {
			t.Errorf("%s %q: kind %d, problem %q, repair %q; want %d, %q, %q",
				tt.effect, tt.text, r.Kind, r.Problem, r.Repair(), tt.kind, tt.problem, tt.repair)
		}
	}
}

func FuzzRule(f *testing.F) {
	for _, seed := range []string{
		"Bash(git * main)", "Bash(a:*)", `Bash(a \* \\ *)`, "Read(!//a/**/[b-c]?)", "Edit(~/x/)", `Read(a\)`, "Read([)",
		"WebFetch(domain:*.例.jp)", "mcp__a__*", "Agent(model:o*)", "Skill(/a *)", "(", ")",
	} {
		f.Add(seed, "git push main")
	}
	f.Fuzz(func(t *testing.T, text, subject string) {
		for _, effect := range []Effect{Allow, Ask, Deny} {
			r := Parse(text, effect)
			if r.Kind == Dead && r.Problem.String() == "" {
				t.Errorf("%q is dead without a reason", text)
			}
			if repaired := r.Repair(); repaired != "" && Parse(repaired, effect).Kind == Dead {
				t.Errorf("%q is repaired to the dead %q", text, repaired)
			}
			r.MatchesTool(subject)
			r.Path.Match(subject)
			if r.Kind == OnCommand && r.Command.Match(subject) && !strings.HasPrefix(Squeeze(subject), r.Command.Lead()) {
				t.Errorf("%q matches %q, which lacks its lead", text, subject)
			}
		}
	})
}

func FuzzDomain(f *testing.F) {
	for _, seed := range []string{"*", "*.example.com", "example.*", "a*b.example.com.", "bücher.example", "[::1]", "..", ""} {
		f.Add(seed, "a.example.com")
	}
	f.Fuzz(func(t *testing.T, pattern, host string) {
		d := ParseDomain(pattern)
		if tail := d.Tail(); d.Match(host) && tail != "" && !strings.HasSuffix("."+NormalHost(host), "."+tail) {
			t.Errorf("%q matches %q, which lacks its tail %q", pattern, host, tail)
		}
		if !strings.Contains(pattern, "*") && !d.Match(pattern) {
			t.Errorf("%q does not match itself", pattern)
		}
	})
}
