package grant

import (
	"testing"
	"testing/fstest"
)

func withMarketplace(t *testing.T, dir, source string) (theirs, ours *Files) {
	disk := machine{user: `{"enabledPlugins": {"kit@m": true},
		"extraKnownMarketplaces": {"m": {"source": {"source": "directory", "path": "` + absolute(dir) + `"}}}}`, disk: dir + "/kit/"}.files()
	disk[absolute(dir + "/.claude-plugin/marketplace.json")[1:]] = &fstest.MapFile{Data: []byte(`{"name": "m", "plugins": [{"name": "kit", "source": "` + source + `"}]}`)}
	s := machine{}.loadFrom(t, disk)
	return Of(s).Files(), For(s, Profile{Subject: Command}).Files()
}

func TestLoadedPluginsAreProtected(t *testing.T) {
	theirs, ours := withMarketplace(t, "market", "./kit")
	for _, files := range []*Files{theirs, ours} {
		expect(t, "write", files.Write, "!market/kit/new !market/new other")
	}
	theirs, ours = withMarketplace(t, ".", "./")
	expect(t, "write", theirs.Write, "new hooks/hooks.json")
	expect(t, "write", ours.Write, "new !hooks/hooks.json !.claude-plugin/plugin.json")
}

func TestLinkedSkillsAreProtectedInARun(t *testing.T) {
	s := machine{disk: `lib/a/SKILL.md lib/b.md lib/c.md lib/u/SKILL.md .claude/skills/a->../../lib/a .claude/commands/b.md->../../lib/b.md
		.claude/skills/c/SKILL.md->../../../lib/c.md ~/.claude/skills/u->/home/u/p/lib/u ~/.claude/skills/whole->/home/u/p`}.load(t)
	expect(t, "write", Of(s).Files().Write, "lib/a/SKILL.md lib/b.md lib/c.md lib/u/SKILL.md")
	expect(t, "write", For(s, Profile{Subject: Command}).Files().Write, "!lib/a/new !lib/b.md !lib/c.md !lib/u/SKILL.md lib/other")
}
