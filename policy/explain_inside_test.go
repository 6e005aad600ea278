package policy_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"sandline/policy"
)

func machineWithSecrets(settings string) *policy.Snapshot {
	disk := fstest.MapFS{}
	for name, text := range map[string]string{
		"p/.git/HEAD": "", "other/b": "", "p/.env": "DB_PASSWORD=hunter-4417\n", ".pgpass": "x", ".npmrc": "//r.example.com/:_authToken=hunter-4417\n",
		".claude/settings.json": settings,
		".claude/sandline.json": `{"version": 1, "grants": [{"for": "command:npm run dev", "read": ["/home/u/p/.env"]}]}`,
	} {
		disk["home/u/"+name] = &fstest.MapFile{Data: []byte(text)}
	}
	return policy.Load(policy.Input{
		Dir: "/home/u/p", Home: "/home/u", ManagedDir: "/etc/cc", OS: "linux", Disk: disk, ClaudeVersion: "newest",
		Env: []string{"GH_TOKEN=hunter-8830", "SHOP_TOKEN=hunter-5521"},
	})
}

const secretSettings = `{"sandbox": {"enabled": true, "excludedCommands": ["docker *"]},
	"permissions": {"defaultMode": "default", "allow": ["Bash(docker *)", "Read", "WebFetch"], "deny": ["Read(**/.env)"]}}`

func TestExplainInside(t *testing.T) {
	const retriesOff = `{"sandbox": {"enabled": true, "allowUnsandboxedCommands": false}}`
	for _, c := range []struct{ settings, tool, subject, verdict, says string }{
		{`{}`, "Bash", "ls", "allow, in the sandbox", "sandline asks you before this command leaves"},
		{retriesOff, "Bash", "ls", "allow, in the sandbox", "!sandline asks you"},
		{secretSettings, "Bash", "docker ps", "ask, outside the sandbox", "no rule or mode answers that"},
		{secretSettings, "Bash", "npm run dev", "ask, in the sandbox", "this command alone can read /home/u/p/.env"},
		{secretSettings, "Bash", "npm run dev; ls", "ask, in the sandbox", "!this command alone"},
		{secretSettings, "Bash", "tool ~/.pgpass", "ask, in the sandbox", "~/.pgpass is hidden from the command"},
		{secretSettings, "Bash", "tool ~/.npmrc", "ask, in the sandbox", "in place of ~/.npmrc there is a copy"},
		{secretSettings, "Bash", "tool $SHOP_TOKEN", "ask, in the sandbox", "SHOP_TOKEN is withheld"},
		{secretSettings, "Bash", "tool $GH_TOKEN", "ask, in the sandbox", "use GH_TOKEN to read from api.github.com"},
		{secretSettings, "Read", "~/.pgpass", "deny", "a well-known place of secrets"},
		{secretSettings, "Read", "~/notes", "allow", "!sandline's sandbox"},
		{secretSettings, "Write", "/etc/motd", "deny", "outside every writable folder"},
		{secretSettings, "WebFetch", "https://example.com/", "ask", "sandline asks you first"},
		{secretSettings, "Write", "~/other/a", "ask", "sandline asks you first"},
	} {
		call := policy.Call{Tool: c.tool, Inside: true}
		call.Input = map[string]any{call.MainField(): c.subject}
		text := strings.ReplaceAll(machineWithSecrets(c.settings).Explain(call).Text(), "`", "")
		if part, absent := strings.CutPrefix(c.says, "!"); !strings.HasPrefix(text, c.verdict+":") || strings.Contains(text, part) == absent || strings.Contains(text, "hunter") {
			t.Errorf("%s %s: want %q and %q in:\n%s", c.tool, c.subject, c.verdict, c.says, text)
		}
	}
}

func TestReachInsideSaysWhatCanBeDoneWithSecrets(t *testing.T) {
	s := machineWithSecrets(secretSettings)
	for question, want := range map[policy.ReachQuestion]string{
		{Action: "read", Target: ".env"}:             "read /home/u/p/.env for command:npm run dev | A command that is granted a secret has its real value",
		{Action: "read", Target: "~/.npmrc"}:         "there is a copy",
		{Action: "connect", Target: "r.example.com"}: "can use `~/.npmrc` to read from `r.example.com`",
	} {
		for _, question.Inside = range []bool{true, false} {
			found, err := s.Reach(question)
			said := found.Caveats
			for _, o := range found.Outside {
				said = append([]string{o.Name}, said...)
			}
			if err != nil || strings.Contains(strings.Join(said, " | "), want) != question.Inside {
				t.Errorf("%+v: %q, %v", question, said, err)
			}
		}
	}
}

func TestCheckWarnsOfVariablesThatClaudeCodesSandboxPasses(t *testing.T) {
	for settings, want := range map[string]string{
		secretSettings: "GH_TOKEN, SHOP_TOKEN", `{}`: "",
		`{"sandbox": {"enabled": true, "credentials": {"envVars": [{"name": "GH_TOKEN", "mode": "deny"}, {"name": "SHOP_TOKEN", "mode": "mask"}]}}}`: "",
	} {
		var got string
		for _, f := range machineWithSecrets(settings).Findings() {
			if _, names, found := strings.Cut(f.Message, "get the secrets in "); found && f.Check == "open-secrets" && len(f.Fixes) == 1 {
				got, _, _ = strings.Cut(strings.NewReplacer(" and SHOP", ", SHOP", "`", "").Replace(names), ", and what")
			}
		}
		if got != want {
			t.Errorf("%s: warned of %q, want %q", settings, got, want)
		}
	}
}
