package policy_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"sandline/policy"
)

const (
	sharedPath  = "/home/u/app/.claude/settings.json"
	privatePath = "/home/u/app/.claude/settings.local.json"
	ownPath     = "/home/u/.claude/settings.json"
	adminPath   = "/etc/claude-code/managed-settings.json"
	serversPath = "/home/u/app/.mcp.json"
	skillPath   = "/home/u/app/.claude/skills/go/SKILL.md"
	agentPath   = "/home/u/app/.claude/agents/a.md"
	twoServers  = `{"mcpServers": {"db": {"command": "db"}, "my.docs": {"type": "http", "url": "https://example.com/"}}}`
)

// A desk is a machine's files. A ‸ in one of them is the cursor.
type desk map[string]string

func (d desk) open() (s *policy.Snapshot, file string, offset int) {
	disk := fstest.MapFS{"home/u/app/.git/HEAD": {}}
	for name, text := range d {
		if before, after, found := strings.Cut(text, "‸"); found {
			file, offset, text = name, len(before), before+after
		}
		disk[name[1:]] = &fstest.MapFile{Data: []byte(text)}
	}
	in := policy.Input{Dir: "/home/u/app", Home: "/home/u", ManagedDir: "/etc/claude-code", TempDir: "/tmp/claude", OS: "linux", Disk: disk}
	return policy.Load(in), file, offset
}

func textIn(s *policy.Snapshot, file string) string {
	return s.Files()[slices.IndexFunc(s.Files(), func(f policy.File) bool { return f.Path == file })].Text
}

func TestHover(t *testing.T) {
	const on = `"sandbox": {"enabled": true}`
	allow := func(rule string) string { return `{` + on + `, "permissions": {"allow": ["` + rule + `"]}}` }
	deny := func(rule string) string { return `{` + on + `, "permissions": {"deny": ["` + rule + `"]}}` }
	for name, c := range map[string]struct {
		desk desk
		want []string
	}{
		"overridden key": {desk{sharedPath: `{"sandbox": {"ena‸bled": true}}`, privatePath: `{"sandbox": {"enabled": false}}`},
			[]string{"Runs Bash commands inside", "`false`, from `.claude/settings.local.json:1`", "wins over this one"}},
		"winning key": {desk{sharedPath: `{"model": "op‸us"}`, ownPath: `{"model": "haiku"}`},
			[]string{"`\"opus\"`, from this file, which wins over `~/.claude/settings.json:1`"}},
		"key out of scope": {desk{sharedPath: `{"sandbox": {"network": {"strict‸Allowlist": true}}}`},
			[]string{"`false`, the default", "Ignored here:** only managed or user settings"}},
		"list": {desk{sharedPath: `{"permissions": {"de‸ny": ["Read", "Edit"]}}`, ownPath: `{"permissions": {"deny": ["Bash"]}}`},
			[]string{"2 entries from `.claude/settings.json`, joined with 1 entry from `~/.claude/settings.json`"}},
		"dated key":    {desk{ownPath: `{"sandbox": {"credentials": {"pre‸set": "none"}}}`}, []string{"Works since Claude Code 2.1.341"}},
		"dropped file": {desk{sharedPath: `{"verb‸ose": true, "model": 5}`}, []string{"drops this whole file", "`model` must be a string"}},
		"hook key":     {desk{sharedPath: `{"hooks": {"Stop": [{"hooks": [{"type": "http", "u‸rl": "x"}]}]}}`}, []string{"Where the event is posted", "must be a full URL"}},
		"open retry":   {desk{sharedPath: allow("Bash(cu‸rl *)")}, []string{"`curl` with any arguments", "in the sandbox", "Reaches outside the sandbox"}},
		"closed retry": {desk{sharedPath: allow("Bash(cu‸rl *)"), ownPath: `{"permissions": {"ask": ["Bash(dangerouslyDisableSandbox:true)"]}}`},
			[]string{"Stays in the sandbox:** a retry outside it prompts"}},
		"beaten rule": {desk{sharedPath: allow("Bash(git pu‸sh)"), ownPath: `{"permissions": {"deny": ["Bash(git *)"]}}`},
			[]string{"`git push` is refused (`Bash(git *)` in `~/.claude/settings.json:1`)"}},
		"no sandbox": {desk{sharedPath: `{"permissions": {"allow": ["Bash(ma‸ke:*)"]}}`}, []string{"There is no sandbox"}},
		"near miss":  {desk{sharedPath: deny("Bash(rm ‸*)")}, []string{"`rm example` is refused", "is not covered, and prompts"}},
		"part excluded": {desk{sharedPath: `{"sandbox": {"enabled": true, "allowUnsandboxedCommands": false, "excludedCommands": ["git push *"]}, "permissions": {"allow": ["Bash(g‸it *)"]}}`},
			[]string{"Reaches outside the sandbox:** `git push x`"}},
		"path":           {desk{ownPath: deny("Read(/sec‸rets/**)")}, []string{"`/home/u/.claude/secrets/**`", "is refused", "cannot read"}},
		"domain":         {desk{sharedPath: allow("WebFetch(domain:*.exa‸mple.com)")}, []string{"every subdomain of `example.com`", "can reach `www.example.com`"}},
		"dead rule":      {desk{sharedPath: deny("Write(sr‸c/**)")}, []string{"Matches nothing", "Did you mean `Edit(src/**)`"}},
		"MCP rule":       {desk{sharedPath: allow("mcp__my_‸docs"), serversPath: twoServers}, []string{"every tool of the MCP server", "`.mcp.json:1`", "runs without a prompt"}},
		"server":         {desk{serversPath: `{"mcpServers": {"d‸b": {"command": "db"}}}`}, []string{"outside the sandbox", "`mcp__db`"}},
		"sandbox path":   {desk{sharedPath: `{"sandbox": {"enabled": true, "filesystem": {"denyRead": ["~/no‸tes"]}}}`}, []string{"`/home/u/notes`", "cannot read"}},
		"exclusion":      {desk{sharedPath: `{"sandbox": {"enabled": true, "excludedCommands": ["doc‸ker"]}}`}, []string{"exactly the command `docker` **outside"}},
		"skill's grant":  {desk{sharedPath: `{` + on + `}`, skillPath: "---\nallowed-tools: Read, Bash(cu‸rl *)\n---\n"}, []string{"Reaches outside the sandbox", "`/go` is typed"}},
		"skill's field":  {desk{skillPath: "---\nallowed-to‸ols: Read\n---\n"}, []string{"It restricts nothing"}},
		"inline command": {desk{skillPath: "---\nallowed-tools: Bash(make *)\n---\nNow: !`ma‸ke all`\n"}, []string{"Runs when", "`make all` runs without a prompt"}},
		"inline refused": {desk{skillPath: "Now: !`ma‸ke all`\n"}, []string{"nothing allows this one"}},
		"reference":      {desk{skillPath: "See @~/.net‸rc\n", "/home/u/.netrc": "x"}, []string{"`/home/u/.netrc` **without a prompt**"}},
		"agent's tool":   {desk{agentPath: "---\nname: a\ndescription: b\ntools: Bash(g‸it *)\n---\n"}, []string{"**all** of the `Bash` tool"}},
		"agent's hook": {desk{agentPath: "---\nname: a\ndescription: b\nhooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: sh /srv/go‸ne.sh\n---\n"},
			[]string{"Runs outside the sandbox", "once `a` is used", "does not exist"}},
		"user's server": {desk{"/home/u/.claude.json": `{"mcpServers": {"d‸b": {"command": "db"}}}`}, []string{"outside the sandbox", "`mcp__db`"}},
		"workflow": {desk{"/home/u/app/.github/workflows/a.yml": "on: push\njobs:\n  a:\n    steps:\n      - run: claude -p hi --allowedTools 'Bash(ma‸ke *)'\n"},
			[]string{"`make example` runs without a prompt"}},
		"markup": {desk{sharedPath: deny("Bash(a ‸`b` \\u001b)")}, []string{"`` a `b` \\x1b ``"}},
	} {
		t.Run(name, func(t *testing.T) {
			s, file, offset := c.desk.open()
			hover, _ := s.Hover(file, offset)
			for _, want := range c.want {
				if !strings.Contains(hover.Markdown, want) {
					t.Errorf("no %q in:\n%s", want, hover.Markdown)
				}
			}
			if offset < hover.Start || offset > hover.End {
				t.Errorf("span %d-%d misses the cursor at %d", hover.Start, hover.End, offset)
			}
		})
	}
}

func TestNothingOfferedShowsASecret(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3dE9", 6)
	text := strings.ReplaceAll(`{"env": {"A": "SECRET", "B": "undetectable"}, "model": "SECRET", "apiKeyHelper": "echo undetectable",
		"permissions": {"allow": ["Bash(curl -H 'Authorization: Bearer SECRET' *)", "WebFetch(domain:SECRET.example.com)", "Write(SECRET)"]},
		"sandbox": {"excludedCommands": ["gh SECRET"], "network": {"allowedDomains": ["SECRET.example.com"]}}}`, "SECRET", token)
	s, _, _ := desk{sharedPath: text, privatePath: text}.open()
	for offset := range len(text) {
		hover, _ := s.Hover(sharedPath, offset)
		shown := hover.Markdown
		for _, fix := range s.Actions(sharedPath, offset, offset) {
			shown += fix.Title
		}
		if shown = strings.ToLower(shown); strings.Contains(shown, "ab3de9ab3de9") || strings.Contains(shown, "undetectable") {
			t.Fatalf("at %d: %s", offset, shown)
		}
	}
}

func TestComplete(t *testing.T) {
	for _, c := range []struct{ text, pick, want, never string }{
		{`‸`, "sandbox", "{\n  \"sandbox\": {}\n}", ""},
		{`"sa‸"`, "sandbox", "{\n  \"sandbox\": {}\n}", ""},
		{"s‸\n", "sandbox", "{\n  \"sandbox\": {}\n}\n", ""},
		{"{\n  \"model\": \"x\"\n  ‸\n}", "env", "{\n  \"model\": \"x\",\n  \"env\": {}\n}", ""},
		{"{\"env\": {} // a, b\n\"ver‸\"}", "verbose", "{\"env\": {}, // a, b\n\"verbose\": true}", ""},
		{`{"permissions": {"deny": ["Read" "‸"]}}`, "Edit", `{"permissions": {"deny": ["Read", "Edit"]}}`, ""},
		{`{‸}`, "permissions", `{"permissions": {}}`, "claudeMd"},
		{`{"sandbox": {"en‸"}}`, "enabled", `{"sandbox": {"enabled": true}}`, "bwrapPath"},
		{`{"sandbox": {"en‸}}`, "enabled", `{"sandbox": {"enabled": true}}`, ""},
		{`{"sandbox": {en‸}}`, "enabled", `{"sandbox": {"enabled": true}}`, ""},
		{`{"mod‸le": "opus"}`, "model", `{"model": "opus"}`, ""},
		{"{\n  \"ver‸\n  \"model\": \"x\"\n}", "verbose", "{\n  \"verbose\": true,\n  \"model\": \"x\"\n}", "model"},
		{"{\n  ‸\n  \"model\": \"x\"\n}", "env", "{\n  \"env\": {},\n  \"model\": \"x\"\n}", "model"},
		{`{"model": "x", ‸}`, "env", `{"model": "x", "env": {}}`, "includeCoAuthoredBy"},
		{`{"verbose": ‸}`, "false", `{"verbose": false}`, "model"},
		{`{"verbose":‸}`, "false", `{"verbose":false}`, ""},
		{`{"verbose": tr‸}`, "true", `{"verbose": true}`, ""},
		{"{\"verbose\": ‸\n\"model\": \"x\"}", "true", "{\"verbose\": true,\n\"model\": \"x\"}", ""},
		{`{"permissions": {"defaultMode": "‸"}}`, "plan", `{"permissions": {"defaultMode": "plan"}}`, "bypassPermissions"},
		{`{"permissions": {"deny": ["Read", "‸"]}}`, "mcp__my_docs", `{"permissions": {"deny": ["Read", "mcp__my_docs"]}}`, "Read"},
		{`{"permissions": {"deny": ["We‸, "Read"]}}`, "WebSearch", `{"permissions": {"deny": ["WebSearch", "Read"]}}`, ""},
		{`{"permissions": {"allow": [‸]}}`, "Bash(command *)", `{"permissions": {"allow": ["Bash(command *)"]}}`, "Bash(dangerouslyDisableSandbox:true)"},
		{`{"enabledMcpjsonServers": [‸]}`, "my.docs", `{"enabledMcpjsonServers": ["my.docs"]}`, "Bash"},
		{`{"hooks": {"Stop": [‸]}}`, "{}", `{"hooks": {"Stop": [{"hooks": []}]}}`, ""},
		{`{"hooks": {"Stop": [{"hooks": [‸]}]}}`, `{"type": "mcp_tool"}`, `{"hooks": {"Stop": [{"hooks": [{"type": "mcp_tool", "server": "", "tool": ""}]}]}}`, ""},
		{`{"hooks": {"Stop": [{"hooks": [{"type": "http", ‸}]}]}}`, "url", `{"hooks": {"Stop": [{"hooks": [{"type": "http", "url": ""}]}]}}`, "command"},
	} {
		t.Run(c.text, func(t *testing.T) {
			s, file, offset := desk{sharedPath: c.text, serversPath: twoServers}.open()
			got, text := "nothing", textIn(s, file)
			for _, item := range s.Complete(file, offset) {
				if item.Label == c.pick {
					got = text[:item.Start] + item.Text + text[item.End:]
					if item.Comma > 0 {
						got = got[:item.Comma] + "," + got[item.Comma:]
					}
				}
				if item.Label == c.never {
					t.Errorf("offers %s", c.never)
				}
			}
			if got != c.want {
				t.Errorf("%s gives %s, want %s", c.pick, got, c.want)
			}
		})
	}
}

func TestNoRuleOnOfferEarnsAFinding(t *testing.T) {
	for _, file := range []string{sharedPath, privatePath, ownPath, adminPath} {
		const text = `{"sandbox": {"enabled": true, "failIfUnavailable": true}, "permissions": {"deny": [‸]}}`
		s, _, offset := desk{file: text}.open()
		for _, item := range s.Complete(file, offset) {
			if item.Kind != "rule" || strings.HasPrefix(item.Label, "Bash(command") {
				continue
			}
			completed, _, _ := desk{file: strings.Replace(text, "‸", item.Text, 1)}.open()
			if messages := loud(completed); messages != nil {
				t.Errorf("%s in %s: %q", item.Label, file, messages)
			}
		}
	}
}

func TestSnippetsEscapeWhatEditorsWouldExpand(t *testing.T) {
	s, file, offset := desk{ownPath: `{"‸"}`}.open()
	snippets := map[string]string{}
	for _, item := range s.Complete(file, offset) {
		snippets[item.Filter] = item.Snippet
	}
	for filter, want := range map[string]string{`"$schema"`: `"\$schema": "$0"`, `"env"`: `"env": {$0\}`, `"verbose"`: `"verbose": ${1:true}`} {
		if snippets[filter] != want {
			t.Errorf("%s: got %q, want %q", filter, snippets[filter], want)
		}
	}
}

func TestDefinition(t *testing.T) {
	for name, c := range map[string]struct {
		desk       desk
		file, text string
	}{
		"overridden": {desk{ownPath: `{"model": "‸a"}`, privatePath: `{"model": "b"}`}, privatePath, `"model"`},
		"variable":   {desk{ownPath: `{"env": {"A.‸B": "a"}}`, sharedPath: `{"env": {"A.B": "b"}}`}, sharedPath, `"A.B"`},
		"winner":     {desk{ownPath: `{"model": "a"}`, privatePath: `{"model": "‸b"}`}, "", ""},
		"locked":     {desk{sharedPath: `{"permissions": {"allow": ["Re‸ad"]}}`, adminPath: `{"allowManagedPermissionRulesOnly": true}`}, adminPath, `"allowManagedPermissionRulesOnly"`},
		"beaten":     {desk{sharedPath: `{"permissions": {"allow": ["Bash(rm ‸x)"], "deny": ["Bash(rm *)"]}}`}, sharedPath, `"Bash(rm *)"`},
		"MCP rule":   {desk{sharedPath: `{"permissions": {"deny": ["mcp__my_docs__se‸arch"]}}`, serversPath: twoServers}, serversPath, `"my.docs"`},
		"approval":   {desk{sharedPath: `{"enabledMcpjsonServers": ["d‸b"]}`, serversPath: twoServers}, serversPath, `"db"`},
	} {
		s, file, offset := c.desk.open()
		to, found := s.Definition(file, offset)
		if to.File != c.file || found && textIn(s, to.File)[to.Start:to.End] != c.text {
			t.Errorf("%s: got %+v, want %s in %s", name, to, c.text, c.file)
		}
	}
}

func TestLens(t *testing.T) {
	const auto = " · starts in auto mode"
	for text, want := range map[string]policy.Summary{
		`{"sandbox": {}}`:                          {Text: "Sandbox off: commands reach every file and host" + auto},
		`{"sandbox": {"enabled": true}, "env": 1}`: {Broken: true, Text: ".claude/settings.json is dropped · Sandbox off: commands reach every file and host" + auto},
		`{"sandbox": {"enabled": true}}`:           {Sandboxed: true, Text: "Sandbox on · writes: project · network: as auto mode decides · retry outside: as auto mode decides" + auto},
		`{"sandbox": {"enabled": true}, "permissions": {"allow": ["Bash(curl *)", "WebFetch(domain:*)"]}}`: {
			Sandboxed: true, Open: true, Text: "Sandbox on · writes: project · network: open · some commands can leave unasked" + auto},
		`{"sandbox": {"enabled": true, "excludedCommands": ["docker *"]}, "permissions": {"defaultMode": "default", "allow": ["Bash(docker ps)"], "ask": ["Bash(dangerouslyDisableSandbox:true)"]}}`: {
			Sandboxed: true, Open: true, Text: "Sandbox on · writes: project · network: on approval · some commands can leave unasked · 1 excluded command · starts in default mode"},
		`{"sandbox": {"enabled": true, "allowUnsandboxedCommands": false, "excludedCommands": ["docker *"],
			"filesystem": {"allowWrite": ["/srv"]}, "network": {"allowedDomains": ["example.com"]}}, "permissions": {"disableAutoMode": "disable"}}`: {
			Sandboxed: true, Text: "Sandbox on · writes: project + 1 path · network: 1 host, others on approval · retry outside: off · 1 excluded command · starts in default mode"},
	} {
		s, _, _ := desk{sharedPath: text}.open()
		if got := s.Summary(); got.Text != want.Text || got.Sandboxed != want.Sandboxed || got.Open != want.Open || got.Broken != want.Broken {
			t.Errorf("%s: got %+v, want %+v", text, got, want)
		}
		if lenses := s.Lenses(sharedPath); len(lenses) != 1 || lenses[0].Title != want.Text || lenses[0].Location.Start != 1 {
			t.Errorf("%s: lenses are %+v", text, lenses)
		}
	}
}

// FuzzAssist asks every question at any place in any text.
func FuzzAssist(f *testing.F) {
	for _, seed := range []string{
		`{"permissions": {"allow": ["Bash(a *)", "Read(!x)", "mcp__"], "deny": "x"}, "sandbox": {"network": {"deny": [1], "allowedDomains": ["a.b"]}}}`,
		`{"hooks": {"Stop": [{"hooks": [{"type": "command", "comm`, `{"a": , "env": {"": ""} // x`, `[{"a"}]`, `"x"`, twoServers,
		"---\nallowed-tools: Bash(a *), Read\ntools: [x]\n---\n!`ls` @x",
	} {
		for offset := 0; offset <= len(seed); offset += 3 {
			f.Add(seed, uint(offset))
		}
	}
	f.Fuzz(func(t *testing.T, text string, offset uint) {
		for _, file := range []string{sharedPath, adminPath, serversPath, skillPath, agentPath} {
			s, _, _ := desk{file: text}.open()
			askEverything(t, s, file, int(offset%uint(len(textIn(s, file))+1)))
		}
	})
}

func askEverything(t *testing.T, s *policy.Snapshot, file string, offset int) {
	text := textIn(s, file)
	s.Hover(file, offset)
	s.Definition(file, offset)
	for _, item := range s.Complete(file, offset) {
		if item.Start > offset || item.End < offset || item.End > len(text) {
			t.Fatalf("at %d, %s replaces %d-%d", offset, item.Label, item.Start, item.End)
		}
	}
	for _, fix := range s.Actions(file, offset, offset) {
		for _, edit := range fix.Edits() {
			if json.Valid([]byte(text)) && !json.Valid([]byte(edit.Text)) {
				t.Fatalf("%s breaks the file: %s", fix.Title, edit.Text)
			}
		}
	}
}
