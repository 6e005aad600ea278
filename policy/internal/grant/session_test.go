package grant

import (
	"strings"
	"testing"
	"testing/fstest"
)

const (
	standIn  = "/home/u/.claude/file-history/s"
	homeDisk = `~/.claude/.credentials.json ~/.claude.json ~/.claude/history.jsonl ~/.claude/skills/a/SKILL.md ~/.claude/status.sh
		~/.claude/projects/-home-u-p/a.jsonl ~/.claude/projects/-home-u-p-other/b.jsonl ~/.claude/file-history/s/.credentials.json /srv/w/`
)

func itself() Profile {
	return Profile{Subject: ClaudeItself, Trusted: true, StandIn: standIn, Writes: []string{standIn}}
}

func child(names ...string) Profile {
	return Profile{Subject: ClaudeChild, Trusted: true, StandIn: standIn, Names: names}
}

func TestSessionHoldsWhateverTheSettingsSay(t *testing.T) {
	for name, user := range map[string]string{
		"none":       "",
		"open":       `{"sandbox": {"credentials": {"preset": "none"}, "filesystem": {"allowRead": ["~/.claude", "~/.claude/.credentials.json"], "allowWrite": ["~"]}}}`,
		"disabled":   filesystem(`"disabled": true`),
		"closed":     permissions(`"deny": ["Read(~/.claude/**)", "Edit(~/.claude/**)"]`),
		"home gone":  permissions(`"blockReadsOutsideWorkingDirectories": true`),
		"home fixed": filesystem(`"denyWrite": ["~"], "allowWrite": ["/srv/w"]`),
	} {
		t.Run(name, func(t *testing.T) {
			s := machine{user: user, disk: homeDisk}.load(t)
			for _, profile := range []Profile{itself(), child()} {
				files := For(s, profile).Files()
				expect(t, "read", files.Read, "!~/.claude/.credentials.json !~/.claude/history.jsonl !~/.claude/projects/-home-u-p-other/b.jsonl ~/.claude/projects/-home-u-p/a.jsonl")
				expect(t, "write", files.Write, "!~/.claude.json !~/.claude/settings.json !~/.claude/skills/b !~/.claude/CLAUDE.md !~/.claude/status.sh !~/.claude/projects/-home-u-p-other/b.jsonl !.claude/settings.local.json")
			}
			files := For(s, itself()).Files()
			expect(t, "read", files.Read, "~/.claude/skills/a/SKILL.md "+standIn+"/.credentials.json")
			expect(t, "write", files.Write, "~/.claude/projects/-home-u-p/a.jsonl "+standIn+"/.claude.json")
			files = For(s, child()).Files()
			expect(t, "read", files.Read, "!"+standIn+"/.credentials.json")
			expect(t, "write", files.Write, "!~/.claude/projects/-home-u-p/a.jsonl !"+standIn+"/.claude.json")
		})
	}
}

func TestSessionKeepsTheUsersDenials(t *testing.T) {
	s := machine{user: filesystem(`"denyWrite": ["~"], "denyRead": ["~/.claude/status.sh"]`), disk: homeDisk}.load(t)
	files := For(s, itself()).Files()
	expect(t, "write", files.Write, "!a")
	expect(t, "read", files.Read, "!~/.claude/status.sh")
	s = machine{user: permissions(`"deny": ["Read(~/.claude/**)"]`), disk: homeDisk}.load(t)
	expect(t, "read", For(s, child()).Files().Read, "!~/.claude/skills/a/SKILL.md")
}

func TestOnlyClaudeCodeReachesItsProvider(t *testing.T) {
	s := machine{
		user:    `{"sandbox": {"network": {"deniedDomains": ["*"]}}, "env": {"CLAUDE_CODE_USE_BEDROCK": "1", "AWS_REGION": "eu-west-1"}}`,
		project: `{"env": {"ANTHROPIC_BASE_URL": "http://gateway.example.com:4000/v1"}}`,
	}.load(t)
	for _, c := range []struct {
		profile Profile
		host    string
		port    int
		want    bool
	}{
		{itself(), "api.anthropic.com", 443, true},
		{itself(), "bedrock-runtime.eu-west-1.amazonaws.com", 443, true},
		{itself(), "gateway.example.com", 4000, true},
		{itself(), "gateway.example.com", 22, false},
		{Profile{Subject: ClaudeItself}, "gateway.example.com", 4000, false},
		{child(), "api.anthropic.com", 443, false},
	} {
		if got := For(s, c.profile).Hosts().Connect(c.host, c.port, "").Allowed(); got != c.want {
			t.Errorf("%+v: allowed is %v", c, got)
		}
	}
}

func TestGrantsByName(t *testing.T) {
	disk := machine{disk: "/srv/w/ data/a", user: filesystem(`"denyRead": ["~/p/data"]`)}.files()
	disk["home/u/p/.sandline.json"] = &fstest.MapFile{Data: []byte(`{"version": 1, "grants": [
		{"for": "server:db", "connect": ["db.example.com"], "write": ["/srv/w", ".claude"], "read": ["data/a", "~/.ssh", "~/.claude/projects"]}]}`)}
	s := machine{}.loadFrom(t, disk)
	untrusted := child("server:db")
	untrusted.Trusted = false
	for i, profile := range []Profile{child("server:db"), child("server:other"), child(), untrusted} {
		a, mark := For(s, profile), strings.Repeat("!", min(i, 1))
		expect(t, "write", a.Files().Write, mark+"/srv/w/a !.claude/settings.json")
		expect(t, "read", a.Files().Read, mark+"data/a !~/.ssh/id !~/.claude/projects/x")
		if got := a.Hosts().Connect("db.example.com", 5432, "").Allowed(); got != (i == 0) {
			t.Errorf("%+v: the host is allowed: %v", profile, got)
		}
	}
}

func TestSlug(t *testing.T) {
	if got := Slug("/home/u/日本 a_b.😀"); got != "-home-u----a-b---" {
		t.Error(got)
	}
}
