package config

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"howett.net/plist"

	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/rule"
)

const (
	app       = "/home/u/app/"
	skill     = app + ".claude/skills/go/SKILL.md"
	stopJSON  = `{"Stop": [{"hooks": [{"type": "command", "command": "run-me"}]}]}`
	stopYAML  = "hooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: run-me\n"
	oneServer = `{"db": {"command": "run-me"}}`
	kit       = "/home/u/.claude/plugins/cache/shop/kit/1/"
)

func page(fields string) string { return "---\nname: go\ndescription: x\n" + fields + "---\nBody.\n" }

func withPlugin(parts files) files {
	all := files{
		user: `{"enabledPlugins": {"kit@shop": true}}`,
		"/home/u/.claude/plugins/installed_plugins.json": `{"plugins": {"kit@shop": [{"scope": "user", "installPath": "` + kit[:len(kit)-1] + `"}]}}`,
		kit + "README.md": "",
	}
	for name, text := range parts {
		all[kit+name] = text
	}
	return all
}

func (all files) startedWith(flags string) *Settings {
	in := machine(all.disk())
	in.CommandLine = flags
	return Load(in)
}

func written(v Value) string { return v.File.Text[v.Start:v.End] }

// running lists each hook, server and helper by name, and fails unless its span holds its command.
func running(t *testing.T, s *Settings) string {
	t.Helper()
	var names []string
	add := func(name string, v Value) {
		if names = append(names, name); !strings.Contains(written(v), "run-me") {
			t.Errorf("%s is at %q", name, written(v))
		}
	}
	for _, h := range s.Hooks() {
		add(h.Event, h.Value.At("command"))
	}
	for _, server := range s.MCPServers() {
		add(server.Tools(), server.Value)
	}
	for _, h := range s.Helpers() {
		add(h.Name, h.Value)
	}
	return strings.Join(names, " ")
}

func TestWhatRunsIsFoundInEverySource(t *testing.T) {
	market := files{
		project: `{"extraKnownMarketplaces": {"shop": {"source": {"source": "directory", "path": "./m"}}}, "enabledPlugins": {"kit@shop": true}}`,
		app + "m/.claude-plugin/marketplace.json": `{"plugins": [{"name": "kit", "source": "./kit", "mcpServers": ` + oneServer + `}]}`,
		app + "m/kit/hooks/hooks.json":            `{"hooks": ` + stopJSON + `}`,
	}
	for name, c := range map[string]struct {
		files
		flags, want, untrusted string
	}{
		"settings":         {files{project: `{"hooks": ` + stopJSON + `}`}, "", "Stop", "Stop"},
		"skill":            {files{skill: page(stopYAML)}, "", "Stop", "Stop"},
		"saved on Windows": {files{skill: "\ufeff" + strings.ReplaceAll(page("x: 患者: [a] [b]\n"+stopYAML), "\n", "\r\n")}, "", "Stop", "Stop"},
		"command":          {files{"/home/u/.claude/commands/a/b.md": page(stopYAML)}, "", "Stop", "Stop"},
		"subagent":         {files{app + ".claude/agents/a/b.md": page(stopYAML + "mcpServers:\n  - other\n  - db:\n      command: run-me\n")}, "", "Stop mcp__db", ""},
		"state":            {files{"/home/u/.claude.json": `{"a": ["}\\\"", {}], "mcpServers": ` + oneServer + `}`}, "", "mcp__db", "mcp__db"},
		"state entry":      {files{"/home/u/.claude.json": `{"projects": {"/x": {"mcpServers": {"no": {"command": "x"}}}, "/home/u/app": {"mcpServers": ` + oneServer + `}}}`}, "", "mcp__db", "mcp__db"},
		"plugin files":     {withPlugin(files{"hooks/hooks.json": `{"hooks": ` + stopJSON + `}`, ".mcp.json": oneServer, ".lsp.json": oneServer, "monitors/monitors.json": `[{"name": "m", "command": "run-me"}]`}), "", "Stop mcp__plugin_kit_db lspServers.db monitors.m", "Stop mcp__plugin_kit_db lspServers.db monitors.m"},
		"manifest":         {withPlugin(files{manifestName: `{"hooks": ["./h.json"], "mcpServers": ` + oneServer + `}`, "h.json": `{"hooks": ` + stopJSON + `}`}), "", "Stop mcp__plugin_kit_db", "Stop mcp__plugin_kit_db"},
		"plugin agent":     {withPlugin(files{"agents/a.md": page(stopYAML)}), "", "", ""},
		"marketplace":      {market, "", "Stop mcp__plugin_kit_db", ""},
		"skills folder":    {files{app + ".claude/skills/kit/" + manifestName: `{"hooks": ` + stopJSON + `}`}, "", "Stop", ""},
		"flags":            {files{"/s.json": `{"mcpServers": ` + oneServer + `}`}, `--settings '{"hooks": ` + stopJSON + `}' --mcp-config /s.json`, "Stop mcp__db", "Stop mcp__db"},
		"bare":             {files{project: `{"hooks": ` + stopJSON + `}`}, "--bare", "", ""},
		"hooks off":        {files{managed: `{"hooks": ` + stopJSON + `}`, skill: page(stopYAML), project: `{"disableAllHooks": true}`}, "", "Stop", "Stop"},
		"managed only":     {files{managed: `{"allowManagedHooksOnly": true}`, skill: page(stopYAML)}, "", "", ""},
		"denied":           {files{managed: `{"deniedMcpServers": [{"serverCommand": ["run-me"]}]}`, app + ".mcp.json": `{"mcpServers": ` + oneServer + `}`}, "", "", ""},
		"not allowed":      {files{managed: `{"allowedMcpServers": [{"serverName": "db"}, {"serverCommand": ["x"]}]}`, app + ".mcp.json": `{"mcpServers": ` + oneServer + `}`}, "", "", ""},
		"allowed":          {files{managed: `{"allowedMcpServers": [{"serverName": "db"}]}`, app + ".mcp.json": `{"mcpServers": ` + oneServer + `}`}, "", "mcp__db", "mcp__db"},
		"managed list":     {files{"/etc/claude-code/managed-mcp.json": `{"mcpServers": {"it": {"command": "run-me"}}}`, "/home/u/.claude.json": `{"mcpServers": ` + oneServer + `}`}, "", "mcp__it", "mcp__it"},
	} {
		s := c.startedWith(c.flags)
		before := s.Under(View{OS: "linux", Untrusted: true})
		if got, untrusted := running(t, s), running(t, before); got != c.want || untrusted != c.untrusted || len(s.Unread()) > 0 {
			t.Errorf("%s: got %q, and %q before trust; unread: %v", name, got, untrusted, s.Unread())
		}
	}
}

func TestASkillsRulesHoldOnlyWithinIt(t *testing.T) {
	s := files{skill: page("allowed-tools: Read, Bash(${CLAUDE_SKILL_DIR}/x *)\ndisallowed-tools: [Write]\n")}.startedWith(`--allowedTools Grep,"Bash(a b)"`)
	texts := func(s *Settings, effect rule.Effect) (all []string) {
		for _, r := range s.Rules(effect) {
			all = append(all, r.Text)
		}
		return all
	}
	within := s.Within(s.Skill("go"))
	got := fmt.Sprint(texts(s, rule.Allow), texts(within, rule.Allow), texts(within, rule.Deny), written(s.Skill("go").Allow[1].Source))
	if want := "[Grep Bash(a b)] [Grep Bash(a b) Read Bash(/home/u/app/.claude/skills/go/x *)] [Write]Bash(${CLAUDE_SKILL_DIR}/x *)"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	large := strings.Repeat(" ", maxFileSize+1)
	bomb := "a: &a [x,x,x,x,x,x,x,x,x]\n"
	for _, name := range "bcdefgh" {
		bomb += fmt.Sprintf("%c: &%c [%s]\n", name, name, strings.Repeat("*"+string(name-1)+",", 9))
	}
	for _, c := range []struct {
		files
		flags, want string
	}{
		{files{skill: large}, "", "`.claude/skills/go/SKILL.md`: it is larger than 8 MiB"},
		{files{skill: page(bomb)}, "", "too many values"},
		{files{app + ".mcp.json": large}, "", "`.mcp.json`"},
		{files{"/home/u/.claude.json": `{"mcpServers": {`}, "", "`~/.claude.json`"},
		{files{project: `{"enabledPlugins": {"kit@shop": true}}`}, "", "`kit@shop`"},
		{withPlugin(files{manifestName: `{"mcpServers": "./a.mcpb"}`}), "", "`a.mcpb`"},
		{files{"/home/u/.claude/remote-settings.json": `{"permissions": {}}`}, "", "server"},
		{files{managed: `{"policyHelper": {"path": "/x"}}`}, "", "policyHelper"},
		{files{app + ".github/workflows/a.yml": "claude: [\n"}, "", "a.yml"},
		{files{}, "--brand-new x", "`--brand-new`"},
		{files{}, "--mcp-config gone.json", "`gone.json`"},
		{files{}, "--model 'x", "`x`"},
		{files{app + ".github/workflows/a.yml": "jobs: {a: {steps: [{run: 'claude " + strings.Repeat("$(", 100_000) + "'}]}}"}, "", "nested too deep"},
	} {
		if got := c.startedWith(c.flags).Unread(); len(got) != 1 || !strings.Contains(got[0].Why.String(), c.want) {
			t.Errorf("want %s, got %v", c.want, got)
		}
	}
}

func TestALargeStateFileIsReadWhole(t *testing.T) {
	history := strings.Repeat(`{"display": "a \"}\" b"}, `, 400_000)
	s := files{"/home/u/.claude.json": `{"projects": {"/home/u/app": {"history": [` + history + `1], "hasTrustDialogAccepted": true}}, "mcpServers": ` + oneServer + `}`}.load()
	if trusted, known := s.TrustRecorded(); !trusted || !known || running(t, s) != "mcp__db" {
		t.Errorf("trusted %v, known %v, unread %v", trusted, known, s.Unread())
	}
}

func TestALinkThatLoopsIsFollowedOnce(t *testing.T) {
	disk := files{app + ".claude/commands/a/go.md": ""}.disk()
	disk["home/u/app/.claude/commands/a/again"] = &fstest.MapFile{Data: []byte("."), Mode: fs.ModeSymlink}
	if got := Load(machine(disk)).Extensions(); len(got) != 1 || got[0].Name != "a:go" {
		t.Errorf("got %v", got)
	}
}

func TestReferences(t *testing.T) {
	s := files{
		skill:                       page("") + "Use @~/.ssh/key, and mail a@example.com.\n",
		app + "CLAUDE.md":           "@docs/a.md `@code` @../outside\n```\n@fenced\n```\n",
		app + "docs/a.md":           "@../.env @../CLAUDE.md",
		"/home/u/.claude/CLAUDE.md": "@~/my\\ notes.txt#top",
	}.load()
	var got []string
	for _, r := range s.References() {
		got = append(got, fmt.Sprint(s.Short(r.Path), " ", r.ObeysDeny))
	}
	if want := "[~/.ssh/key true ~/my notes.txt false docs/a.md true .env true CLAUDE.md true]"; fmt.Sprint(got) != want {
		t.Errorf("got %v", got)
	}
}

func TestWorkflows(t *testing.T) {
	s := files{app + ".github/workflows/a.yml": `on: {issues: {types: [opened]}, push: }
jobs:
  a:
    steps:
      - uses: anthropics/claude-code-action@v1
        with:
          allowed_non_write_users: "*"
          settings: '{"permissions": {"allow": ["Write"]}}'
          claude_args: |
            # the tools
            --model ${{ vars.MODEL }}
            --allowedTools Read,Bash(git:*)
      - run: |
          npm install -g @anthropic-ai/claude-code
          echo claude
          cat x | timeout 5m claude -p "${{ github.event.issue.body }}" \
            --allowed-tools "Bash(make *)" > out
`}.load()
	var got []string
	for _, w := range s.Workflows() {
		got = append(got, fmt.Sprint(len(w.Events), " ", w.Action, " ", w.Outsiders.Set()))
		for _, r := range s.StartedWith(w.Flags).Rules(rule.Allow) {
			got = append(got, written(r.Source))
		}
	}
	if want := `[2 claude-code-action true "Write" Read Bash(git:*) 2  false Bash(make *)]`; fmt.Sprint(got) != want || len(s.Unread()) > 0 {
		t.Errorf("got %v, unread %v", got, s.Unread())
	}
}

func TestAWorkflowIsFollowedIntoLocalActions(t *testing.T) {
	s := files{
		app + ".github/workflows/a.yml": "on: issues\njobs: {a: {steps: [{uses: ./outer}]}}",
		app + "outer/action.yml":        "runs: {steps: [{uses: './inner/'}, {uses: ./outer}]}",
		app + "inner/action.yaml":       "runs: {steps: [{run: claude -p --allowedTools Bash}]}",
	}.load()
	if got := s.Workflows(); len(got) != 1 || written(got[0].Flags.AllowedTools[0]) != "Bash" || got[0].Events[0].Str != "issues" {
		t.Errorf("got %+v", got)
	}
}

func TestTheStrongestChannelOfPolicyWins(t *testing.T) {
	deny := func(tool string) string { return `{"permissions": {"deny": ["` + tool + `"]}}` }
	preferences := func(format int, more map[string]any) string {
		more["permissions"] = map[string]any{"deny": []string{"Device"}}
		data, err := plist.Marshal(more, format)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	const mac, windows, device = "/Library/Application Support/ClaudeCode", "C:/Program Files/ClaudeCode", preferencesDir + "/" + preferencesName
	for _, c := range []struct {
		dir, file, text, want string
	}{
		{mac, device, preferences(plist.XMLFormat, map[string]any{}), "Device"},
		{mac, preferencesDir + "/u/" + preferencesName, preferences(plist.BinaryFormat, map[string]any{}), "Device"},
		{mac, device, preferences(plist.BinaryFormat, map[string]any{"managedSourcesBehavior": "merge"}), "Device File"},
		{"/scratch", device, preferences(plist.XMLFormat, map[string]any{}), "File"},
		{windows, "HKLM" + registryValue, deny("Device"), "Device"},
		{windows, "HKCU" + registryValue, deny("Device"), "File"},
		{"/etc/claude-code", windowsDirInWSL + "/managed-settings.json", deny("Device"), "File"},
		{"/etc/claude-code", windowsDirInWSL + "/managed-settings.json", `{"wslInheritsWindowsSettings": true, ` + deny("Device")[1:], "Device"},
	} {
		in := machine(fstest.MapFS{
			fsName(c.file):                           {Data: []byte(c.text)},
			fsName(c.dir + "/managed-settings.json"): {Data: []byte(`{"env": {"A": "1"}, ` + deny("File")[1:])},
		})
		in.ManagedDir, in.Env = c.dir, []string{"USER=u", "WSL_DISTRO_NAME=Debian"}
		s := Load(in)
		var got []string
		for _, r := range s.Rules(rule.Deny) {
			got = append(got, r.Text)
		}
		if strings.Join(got, " ") != c.want || len(s.Effective().Variables) != 1 {
			t.Errorf("%s beside %s: got %v and the variables %v", c.file, c.dir, got, s.Effective().Variables)
		}
	}
}

func TestClassify(t *testing.T) {
	in := machine(nil)
	for file, want := range map[string]string{
		local:                                "settings local /home/u/app true",
		user:                                 "settings user  true",
		managed:                              "settings managed  true",
		"/home/u/.claude.json":               "state user  true",
		"/home/u/.claude/agents/a/b.md":      "agent user  true",
		app + "p/.claude/commands/CLAUDE.md": "command project /home/u/app/p true",
		app + ".claude/CLAUDE.md":            "memory project /home/u/app true",
		app + ".github/workflows/a.yml":      "workflow project /home/u/app true",
		"/etc/claude-code/managed-mcp.json":  "mcp managed  true",
		"/etc/claude-code/.claude/skills/a/SKILL.md": "skill managed  true",
		kit + "skills/a/SKILL.md":                    "skill project  true",
		kit + "hooks/hooks.json":                     "plugin-hooks project  true",
		"C:/app/.mcp.json":                           "mcp project C:/app true",
		app + "package.json":                         "settings project  false",
	} {
		place, known := in.Classify(file)
		if got := fmt.Sprintf("%v %v %s %v", place.Kind, place.Scope, place.Project, known); got != want {
			t.Errorf("%s: got %s", file, got)
		}
	}
}

func TestMatcherCovers(t *testing.T) {
	for matcher, want := range map[string]bool{
		"": true, "*": true, "Bash": true, "Edit|Bash": true, "Edit, Bash": true, "^Ba": true, "^(?!Read)": true,
		"bash": false, "Bas": false, "Edit Bash": false, "Bash(make *)": false, "mcp__.*": false, "(": false,
	} {
		if MatcherCovers(matcher, "Bash") != want {
			t.Errorf("%q: want %v", matcher, want)
		}
	}
}

func TestEditsOfFrontMatterKeepTheRest(t *testing.T) {
	for before, after := range map[string]string{
		"allowed-tools: Read, Bash(x *), Grep # why\n":        "allowed-tools: Read, Grep # why\n",
		"allowed-tools: Read Bash(x *)\n":                     "allowed-tools: Read\n",
		"allowed-tools: Bash(x *)\nb: 1\n":                    "allowed-tools:\nb: 1\n",
		"allowed-tools: Read, Bash(x *), Bash(y *)\n":         "allowed-tools: Read, \n",
		"allowed-tools: \"Bash(x *), Read\"\n":                "allowed-tools: \"Read\"\n",
		"allowed-tools: [Read, 'Bash(x *)']\n":                "allowed-tools: [Read]\n",
		"allowed-tools:\r\n  - \"Bash(x *)\"\r\n  - Read\r\n": "allowed-tools:\r\n  - Read\r\n",
		"allowed-tools:\n  - Bash(x *) # why\n  - Read\n":     "allowed-tools:\n   # why\n  - Read\n",
		"allowed-tools: >\n  Read\n  Bash(x *)\n":             "allowed-tools: >\n  Read\n",
	} {
		s := files{skill: page(before)}.load()
		var d Draft
		for _, r := range s.Skill("go").Allow {
			if r.Tool == "Bash" {
				d.Remove(r.Source)
			}
		}
		if edits := d.Edits(); len(edits) != 1 || edits[0].Text != page(after) {
			t.Errorf("%q: got %+v", before, edits)
		}
	}
}

func TestNoJSONIsWrittenIntoOtherFiles(t *testing.T) {
	s := files{skill: page(""), "/home/u/.claude.json": `{"mcpServers": ` + oneServer + `}`}.load()
	for _, change := range []func(*Draft){
		func(d *Draft) { d.Append(s.File(skill), "permissions.deny", "Bash") },
		func(d *Draft) { d.Remove(s.MCPServers()[0].Value) },
	} {
		var d Draft
		d.Set(s.File(project), "a", jsontree.Fields{})
		if change(&d); d.Edits() != nil {
			t.Errorf("got %+v", d.Edits())
		}
	}
}

// FuzzSources puts one text in every place. Whatever is found must have a span within its file.
func FuzzSources(f *testing.F) {
	for _, seed := range []string{
		page(stopYAML+"allowed-tools: [a, 'b(c)']\nx: a: b\n\t- y\n") + "!`a` @b\n```!\nc\n```", `{"hooks": ` + stopJSON + `, "mcpServers": ` + oneServer + `}`,
		"on: [a]\njobs: {a: {steps: [{run: claude --tools \"a\"}, {uses: a/claude-code-action, with: {claude_args: --settings '{}'}}]}}",
		`--settings='{"a": 1}' --agents {} -p "a\"" ${{ b }}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		all := withPlugin(files{manifestName: text, "hooks/hooks.json": text, ".mcp.json": text})
		for _, name := range []string{skill, app + ".claude/agents/a.md", app + "CLAUDE.md", app + ".github/workflows/a.yml", "/home/u/.claude.json"} {
			all[name] = text
		}
		s := all.startedWith(text)
		var values []Value
		for _, file := range s.AllFiles() {
			file.Tree.Root.Walk(func(n *jsontree.Node) { values = append(values, Value{file, n}) })
		}
		for _, e := range s.WrittenExtensions() {
			values = append(append(append(values, e.At()), e.Commands...), e.Tools...)
		}
		for _, r := range s.References() {
			values = append(values, r.Value)
		}
		for _, w := range s.Workflows() {
			values = append(append(values, w.At), s.StartedWith(w.Flags).Flags.AllowedTools...)
		}
		s.MCPServers()
		for _, v := range values {
			if v.Start < 0 || v.Start > v.End || v.End > len(v.File.Text) {
				t.Fatalf("%s: the span %d-%d", v.File.Path, v.Start, v.End)
			}
		}
	})
}
