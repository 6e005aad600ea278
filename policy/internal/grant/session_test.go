package grant

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"sandline/platform/plan"
	"sandline/policy/internal/config"
)

const homeDisk = `~/.claude/.credentials.json ~/.claude.json ~/.claude/history.jsonl ~/.claude/skills/a/SKILL.md ~/.claude/status.sh
	~/.claude/projects/-home-u-p/a.jsonl ~/.claude/projects/-home-u-p-other/b.jsonl ~/.claude/plans/a.md ~/notes/a /srv/w/`

func itself() Profile { return Profile{Subject: ClaudeItself, Trusted: true} }

func child(names ...string) Profile {
	return Profile{Subject: ClaudeChild, Trusted: true, Names: names}
}

// enforced gives the verdicts of a plan, by the rules that its package states.
func enforced(p plan.Plan) (read, write func(string) Verdict) {
	depth := func(file string, paths []plan.Path) (deepest int) {
		for _, entry := range paths {
			if entry.Glob == "" && config.Within(file, entry.Path) {
				deepest = max(deepest, len(entry.Path))
			}
		}
		return deepest
	}
	var writable []plan.Path
	for _, dir := range p.Writable {
		writable = append(writable, plan.Path{Path: dir})
	}
	verdict := func(allowed bool) Verdict {
		return Verdict{Decision: map[bool]Decision{true: Allow, false: Deny}[allowed], Grant: "/"}
	}
	read = func(file string) Verdict {
		return verdict(depth(file, p.DenyRead) <= max(depth(file, p.AllowRead), depth(file, writable)-1))
	}
	return read, func(file string) Verdict {
		return verdict(read(file).Allowed() && depth(file, writable) > 0 && depth(file, p.DenyWrite) == 0)
	}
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
			access := For(s, itself())
			expect(t, "read", access.Files().Read, "~/.claude/skills/a/SKILL.md")
			expect(t, "write", access.Files().Write, "~/.claude/projects/-home-u-p/a.jsonl ~/.claude/plans/b.md")
			expect(t, "write", For(s, child()).Files().Write, "!~/.claude/projects/-home-u-p/a.jsonl !~/.claude/plans/b.md")

			read, write := enforced(access.SessionPlan(&Tags{}))
			expect(t, "the process's read", read, "~/.claude/.credentials.json ~/.claude.json !~/.claude/projects/-home-u-p-other/b.jsonl")
			expect(t, "the process's write", write, "~/.claude/.credentials.json ~/.claude.json ~/.claude/history.jsonl ~/.claude/projects/-new/a.jsonl "+
				"!~/.claude/settings.json !~/.claude/.config.json !~/.claude/skills/b !~/.claude/CLAUDE.md !~/.claude/status.sh !~/.claude/jobs/a")
			if name == "home gone" {
				expect(t, "the process's read", read, "!~/notes/a")
			}
			noRead, noEdit := access.ToolDenials()
			for _, file := range []string{"/home/u/.claude/.credentials.json", "/home/u/.claude.json", "/home/u/.claude/history.jsonl", "/home/u/.claude/shell-snapshots"} {
				if !slices.Contains(noRead, file) || !slices.Contains(noEdit, file) {
					t.Errorf("no rule keeps the file tools from %s", file)
				}
			}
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

func TestAProvidersCredentialsAreForClaudeCodeAlone(t *testing.T) {
	disk := machine{disk: "~/.aws/credentials ~/.config/gcloud/a ~/.azure/a ~/ca.pem", user: `{"sandbox": {"filesystem": {"denyRead": ["~/ca.pem"]}},
		"env": {"CLAUDE_CODE_USE_BEDROCK": "1", "CLAUDE_CODE_USE_VERTEX": "1", "CLOUD_ML_REGION": "eu", "NODE_EXTRA_CA_CERTS": "/home/u/ca.pem"}}`}.files()
	disk["home/u/.aws/config"] = &fstest.MapFile{Data: []byte("[profile work]\r\nregion = ap-northeast-1\r\nsso_region=us-west-2\n")}
	s := machine{}.loadFrom(t, disk)
	access := For(s, itself())
	read, _ := enforced(access.SessionPlan(&Tags{}))
	expect(t, "the process's read", read, "~/.aws/credentials ~/.config/gcloud/a ~/ca.pem !~/.azure/a")
	read, _ = enforced(For(s, child()).SessionPlan(&Tags{}))
	expect(t, "a command's read", read, "!~/.aws/credentials !~/.config/gcloud/a !~/ca.pem")
	noRead, _ := access.ToolDenials()
	for _, file := range []string{"/home/u/.aws", "/home/u/.config/gcloud", "/home/u/ca.pem"} {
		if !slices.Contains(noRead, file) {
			t.Errorf("no rule keeps the file tools from %s", file)
		}
	}
	for _, host := range []string{"bedrock-runtime.ap-northeast-1.amazonaws.com", "oidc.us-west-2.amazonaws.com", "aiplatform.eu.rep.googleapis.com"} {
		if !access.Hosts().Connect(host, 443, "").Allowed() {
			t.Errorf("%s is closed", host)
		}
	}
}

func TestTranscriptsOfFoldersAndNeighbours(t *testing.T) {
	s := machine{disk: `web/src/a other/a ~/p-other/a ~/.claude/projects/-home-u-p-web-src/a ~/.claude/projects/-home-u-p-other/a
		~/.claude/projects/-home-u-p-gone/a ~/.claude/projects/-home-u-p--claude-worktrees-gone/a ~/.claude/projects/-home-u-q/a`}.load(t)
	if got := strings.Join(Transcripts(s), " "); got != "-home-u-p -home-u-p--claude-worktrees-gone -home-u-p-web-src" {
		t.Error(got)
	}
}

func TestAHookReadsItsCodeAndNothingThatAProjectChose(t *testing.T) {
	s := machine{user: filesystem(`"denyRead": ["~/tools", "~/p/data", "~/p/.claude/hooks"]`), disk: "~/tools/guard.py ~/tools/lib.py data/a .claude/hooks/h ~/.ssh/id"}.load(t)
	profile := child()
	profile.Code = []string{"/home/u/tools/guard.py", "/home/u/p/.claude/hooks/h", "/home/u/p/data/a", "/home/u/.ssh/id"}
	expect(t, "read", For(s, profile).Files().Read, "~/tools/guard.py ~/tools/lib.py .claude/hooks/h !data/a !~/.ssh/id")
}

func TestSlug(t *testing.T) {
	if got := Slug("/home/u/日本 a_b.😀"); got != "-home-u----a-b---" {
		t.Error(got)
	}
}
