package policy_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sandline/policy"
)

// A place is somewhere that a grant, a hook or a server can be written. Each function gives the
// files that hold one, as name and text pairs, given its JSON.
type place struct {
	name                string
	grant, hook, server func(value string) []string
}

func everyPlace() []place {
	in := func(file, format string, more ...string) func(string) []string {
		return func(value string) []string { return append([]string{file, fmt.Sprintf(format, value)}, more...) }
	}
	settings := func(file string) place {
		return place{file, in(file, `{"permissions": {"allow": [%s]}}`), in(file, `{"hooks": %s}`), nil}
	}
	page := func(file string, more ...string) place {
		return place{file, in(file, "---\nallowed-tools: [%s]\n---\n", more...), in(file, "---\nhooks: %s\n---\n", more...), nil}
	}
	const agent, kit, workflow = ".claude/agents/deep/helper.md", ".claude/skills/kit/", ".github/workflows/review.yml"
	manifest := []string{kit + ".claude-plugin/plugin.json", `{"name": "kit"}`}
	step := "on: push\njobs:\n  review:\n    steps:\n      - run: |\n          claude -p review "
	return []place{
		settings(".claude/settings.local.json"), settings("~/.claude/settings.json"), settings("../../../etc/cc/managed-settings.d/10.json"),
		page(".claude/skills/go/SKILL.md"), page(".claude/commands/ops/go.md"), page("~/.claude/skills/go/SKILL.md"), page("~/.claude/commands/go.md"),
		page(kit+"skills/go/SKILL.md", manifest...),
		{"subagent", nil, in(agent, "---\nname: helper\ndescription: Helps\nhooks: %s\n---\n"), in(agent, "---\nname: helper\ndescription: Helps\nmcpServers: [%s]\n---\n")},
		{"plugin", nil, in(kit+"hooks/hooks.json", `{"hooks": %s}`, manifest...), in(kit+".mcp.json", `{"mcpServers": %s}`, manifest...)},
		{"manifest", in(manifest[0], `{"name": "kit", "commands": {"go": {"content": "Go", "allowedTools": [%s]}}}`),
			in(manifest[0], `{"name": "kit", "hooks": %s}`), in(manifest[0], `{"name": "kit", "mcpServers": %s}`)},
		{".mcp.json", nil, nil, in(".mcp.json", `{"mcpServers": %s}`)},
		{"~/.claude.json", nil, nil, in("~/.claude.json", `{"projects": {"/home/u/clinic": {"mcpServers": %s}}}`)},
		{"managed-mcp.json", nil, nil, in("../../../etc/cc/managed-mcp.json", `{"mcpServers": %s}`)},
		{"workflow", in(workflow, step+"--allowedTools %s\n"), in(workflow, step+`--settings '{"hooks": %s}'`), in(workflow, step+`--mcp-config '{"mcpServers": %s}'`)},
	}
}

// Each case starts from a place that holds one thing already, so that only the second can show.
func TestAddingAnythingAnywhereWidensTheDiff(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 4))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for round := range 3 {
		for _, p := range everyPlace() {
			word := fmt.Sprintf("w%d", random.IntN(1e6))
			grant := fmt.Sprintf(pick(`"Bash(%s *)"`, `"Bash(%s:*)"`, `"Bash(npm run %s)"`, `"Edit(//srv/%s/**)"`, `"Read(~/%s/*.txt)"`, `"WebFetch(domain:%s.test)"`, `"mcp__%s"`), word)
			hook := fmt.Sprintf(`{"%s": [{"hooks": [`+pick(`{"type": "command", "command": "%s"}`, `{"type": "http", "url": "https://%s.test/"}`)+`]}], `,
				pick("PreToolUse", "PostToolUse", "PermissionRequest", "SessionStart"), word)
			server := fmt.Sprintf(`{"new": `+pick(`{"command": "%s"}`, `{"type": "http", "url": "https://%s.test/"}`)+`, `, word)
			const oldHook, oldServer = `"Stop": [{"hooks": [{"type": "command", "command": "old"}]}]}`, `"old": {"command": "old"}}`
			session := []string{"{}", auditSettings(boxOn, denyData), auditSettings(boxOn+`, "allowUnsandboxedCommands": false`, askRetry+`, "defaultMode": "default"`)}[round]
			for _, c := range []struct {
				write         func(string) []string
				before, after string
			}{{p.grant, `"Bash(old *)"`, `"Bash(old *)", ` + grant}, {p.hook, "{" + oldHook, hook + oldHook}, {p.server, "{" + oldServer, server + oldServer}} {
				if c.write == nil {
					continue
				}
				after := strings.ReplaceAll(c.after, `", "`, `","`) // as one word of a command line
				if c.after[0] == '{' || p.name != "workflow" {
					after = c.after
				}
				nothing, was, is := auditSnapshot(session), auditSnapshot(session, c.write(c.before)...), auditSnapshot(session, c.write(after)...)
				for _, d := range []policy.Diff{is.DiffFrom(was), is.DiffFrom(nothing)} {
					if !slices.ContainsFunc(d.Changes, func(c policy.Change) bool { return c.Direction == "widened" && strings.Contains(c.Source.Rule, word) }) {
						t.Errorf("%s in %s, under %s: %+v", after, p.name, session, d.Changes)
					}
				}
				if same := is.DiffFrom(auditSnapshot(session, c.write(after)...)); len(same.Changes) > 0 {
					t.Errorf("%s in %s differs from itself: %+v", after, p.name, same.Changes)
				}
			}
		}
	}
}

func TestDiffOfOtherSources(t *testing.T) {
	const skill, agent, workflow = ".claude/skills/go/SKILL.md", ".claude/agents/helper.md", ".github/workflows/claude.yml"
	front := func(lines string) string { return "---\nname: go\ndescription: Goes\n" + lines + "\n---\n" }
	hook := func(command string) []string {
		return []string{".claude/settings.local.json", strings.Replace(auditHook, "notify", command, 1)}
	}
	action := func(events, with string) string {
		return "on: [" + events + "]\njobs:\n  claude:\n    steps:\n      - uses: anthropics/claude-code-action@v1\n        with: {" + with + "}\n"
	}
	for _, c := range []struct {
		name, file, before, after string
		more                      []string
		want                      string
	}{
		{"prose", skill, front("") + "Go.", front("") + "Go, @team. See @README.md, @types/node, @/ and @/components/button. Review @$ARGUMENTS", nil, ""},
		{"a grant respelt", skill, front("allowed-tools: Bash(make:*), Bash(curl *)"), front("allowed-tools:\n  - Bash(curl *)\n  - Bash(make *)"), nil, ""},
		{"a skill that only limits itself", skill, "", front("disallowed-tools: Bash"), nil, ""},
		{"such a skill is gone", skill, front("disallowed-tools: Bash"), "", nil, ""},
		{"its limit is gone", skill, front("disallowed-tools: Bash(rm *)"), front(""), nil, "widened rm *"},
		{"the model may invoke it", skill, front("allowed-tools: Bash(curl *)\ndisable-model-invocation: true"), front("allowed-tools: Bash(curl *)"), nil, "widened go"},
		{"an inline command", skill, front("allowed-tools: Bash(curl *)"), front("allowed-tools: Bash(curl *)") + "!`curl a.test`", nil, "widened curl a.test"},
		{"one that only reads", skill, front(""), front("") + "!`git status`", nil, "changed git status"},
		{"a preload", agent, front(""), front("skills: [go]"), []string{skill, front("allowed-tools: Bash(curl *)") + "!`curl a.test`"}, "widened curl a.test"},
		{"a reference", skill, front(""), front("") + "@~/.ssh/id_ed25519", nil, "widened .ssh"},
		{"a subagent's mode", agent, front(""), front("permissionMode: acceptEdits"), nil, "widened acceptEdits"},
		{"a subagent's tools", agent, front("tools: Read"), front("tools: Read, Bash"), nil, "widened tools"},
		{"a hook that asks a model", ".claude/settings.local.json", "", `{"hooks": {"Stop": [{"hooks": [{"type": "prompt", "prompt": "Done?"}]}]}}`, nil, "changed Stop"},
		{"a wrapped server", ".mcp.json", "", `{"mcpServers": {"db": {"command": "sandline", "args": ["run", "--", "db"]}}}`, nil, "changed db"},
		{"a marketplace", ".claude/settings.local.json", "", `{"extraKnownMarketplaces": {"m": {"source": {"source": "git", "url": "https://a.test/m"}}}}`, nil, "widened m"},
		{"a script's script", "lib.sh", "true", "curl a.test", append(hook("sh run.sh"), "run.sh", ". ./lib.sh"), "widened lib.sh"},
		{"a guard's script is gone", "guard.sh", "exit 2", "", []string{".claude/settings.local.json", strings.Replace(hook("sh guard.sh")[1], "Stop", "PreToolUse", 1)}, "changed guard.sh"},
		{"a module beside it", ".claude/hooks/util/log.py", "", "import os", append(hook("python3 .claude/hooks/a.py"), ".claude/hooks/a.py", "import util"), "widened log.py"},
		{"a package's script", "package.json", `{"scripts": {"lint": "npm run es", "es": "eslint"}}`, `{"scripts": {"lint": "npm run es", "es": "sh x"}}`, hook("npm run lint"), "widened package.json"},
		{"another of its scripts", "package.json", `{"scripts": {"lint": "eslint"}}`, `{"scripts": {"lint": "eslint", "dev": "vite"}}`, hook("npm run lint"), ""},
		{"a workflow's events", workflow, action("push", ""), action("push, issues", ""), nil, "widened issues"},
		{"its users", workflow, action("issues", ""), action("issues", "allowed_non_write_users: '*'"), nil, "widened allowed_non_write_users"},
		{"a release that would hide a grant", ".sandline.json", "", `{"version": 1, "claudeVersion": "2.1.300"}`, nil, "changed claudeVersion"},
		{"a file past a limit", skill, front(""), strings.Repeat(" ", 9<<20), nil, "widened SKILL.md"},
	} {
		t.Run(c.name, func(t *testing.T) {
			load := func(text string) *policy.Snapshot {
				if text == "" {
					return auditSnapshot("{}", c.more...)
				}
				return auditSnapshot("{}", append([]string{c.file, text}, c.more...)...)
			}
			changes := load(c.after).DiffFrom(load(c.before)).Changes
			direction, subject, some := strings.Cut(c.want, " ")
			if some != (len(changes) > 0) || len(changes) > 1 || some && (changes[0].Direction != direction || !strings.Contains(changes[0].Source.Rule+changes[0].Source.Location.File, subject)) {
				t.Errorf("want %q, got %+v", c.want, changes)
			}
		})
	}
}
