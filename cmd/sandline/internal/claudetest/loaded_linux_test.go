package claudetest

import (
	"fmt"
	"testing"

	"sandline/policy/conformance/claude"
)

func described(name string) string {
	return "---\nname: " + name + "\ndescription: marked-" + name + "\n---\nText.\n"
}

func TestAClosedHomeStillGivesClaudeCodeWhatItLoads(t *testing.T) {
	t.Parallel()
	const app = "/home/user/code/app"
	m := newMachine(t, files{
		"~/code/CLAUDE.md":     "marked-parent\n",
		"~/code/app/CLAUDE.md": "@~/notes/diary.md\n",
		"~/.claude/CLAUDE.md":  "@~/notes/style.md @~/notes/denied.md\n",
		"~/notes/style.md":     "marked-import\n", "~/notes/diary.md": "made-up-diary\n", "~/notes/denied.md": "made-up-denied\n",
		"~/src/skill/SKILL.md": described("skill"), "~/src/skill/run.sh": "echo script-ran\n", "~/src/agent.md": described("agent"),

		"~/src/market/.claude-plugin/marketplace.json":  `{"name": "own.v1", "owner": {"name": "user"}, "plugins": [{"name": "guard", "source": "./guard"}]}`,
		"~/src/market/guard/.claude-plugin/plugin.json": `{"name": "guard"}`,
		"~/src/market/guard/hooks/hooks.json":           guardedBy("echo refused-by-plugin >&2; exit 2", ""),
		"~/src/market/notes":                            "made-up-note\n",
		"~/src/flag/.claude-plugin/plugin.json":         `{"name": "flag"}`, "~/src/flag/skills/flag/SKILL.md": described("flag"),
	})
	// All of it comes after init, which could otherwise have listed it.
	m.outside("cd " + app + `; git init -q; sandline init; sandline deny read ~/notes/denied.md
		mkdir -p ~/.claude/skills ~/.claude/agents; ln -s ~/src/skill ~/.claude/skills; ln -s ~/src/agent.md ~/.claude/agents
		claude plugin marketplace add ~/src/market; claude plugin install guard@own.v1`)
	model := m.serve(write(app+"/file"), claude.Bash("sh ~/.claude/skills/skill/run.sh; cat ~/notes/* ~/src/market/n*"), call("Read", "file_path", "/home/user/notes/diary.md"))
	session := &claude.Session{Model: model}
	said := m.playIn(app, session, "--", "--permission-mode", "default", "--plugin-dir", "/home/user/src/flag")
	for _, text := range []string{"marked-parent", "marked-import", "marked-skill", "marked-agent", "marked-flag", "refused-by-plugin", "script-ran"} {
		if !model.Saw(text) {
			t.Errorf("the model did not get %s", text)
		}
	}
	if model.Saw("made-up") {
		t.Error("the model got a hidden file")
	}
	m.expect("the notes", said, "start without `~/notes/denied.md`")
}

func TestSettingsThatAreHiddenStillHold(t *testing.T) {
	t.Parallel()
	const rules = `{"permissions": {"deny": ["Bash(touch *)"%s]}, "$schema": "made-up-value"}`
	for name, c := range map[string]struct{ denial, arrange string }{
		"by their own rule":  {`, "Read(./.claude/**)"`, "mkdir .claude; mv ~/shared/settings.json .claude"},
		"as a linked file":   {"", "mkdir .claude; ln -s ~/shared/settings.json .claude; sandline init --scope local"},
		"in a linked folder": {"", "ln -s ~/shared .claude; sandline init --scope local"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t, files{"~/shared/settings.json": fmt.Sprintf(rules, c.denial)})
			m.outside(c.arrange)
			model := m.serve(claude.Bash("touch made"), call("Read", "file_path", project+"/.claude/settings.json"),
				claude.Bash("cat .cl*/settings.json; echo '{}' >.claude/settings.json"), write(project+"/.claude/settings.json"))
			session := &claude.Session{Model: model}
			m.play(session, "--", "--permission-mode", "default")
			m.expect("the denied command", session.Outcomes[0].Text, "has been denied")
			m.expect("the settings", m.outside("cat .claude/settings.json"), "made-up-value")
			if model.Saw("made-up-value") {
				t.Error("the model read the hidden settings")
			}
		})
	}
}
