package claudetest

import (
	"regexp"
	"testing"
)

func TestVerifyProbesBothSandboxes(t *testing.T) {
	t.Parallel()
	m := newMachine(t, files{
		"~/.claude/.credentials.json": "{}", "~/.claude/projects/-other/a.jsonl": "{}",
		"~/.claude/settings.json": `{"sandbox": {"credentials": {"envVars": [{"name": "API_TOKEN", "mode": "deny"}]}}}`,
	})
	for _, guard := range []string{"on", "off"} {
		report := m.outside("SANDLINE_GUARD=" + guard + " sandline verify --inside")
		m.expect("the report", report, "Claude Code itself", "Its commands, hooks and servers", "goes to the model's provider", "deny rules")
		for row, want := range map[string]int{
			`write +\./ +allowed`: 2, `read +~/\.claude/\.credentials\.json +blocked`: 1, `read +~/\.claude/projects/(-other/)? +blocked`: 2,
			`write +~/\.claude\.json +blocked`: 1, `connect +an unlisted host +blocked`: 2, `env +API_TOKEN +blocked`: 1,
		} {
			if got := len(regexp.MustCompile(`(?m)^ok +`+row).FindAllString(report, -1)); got != want {
				t.Errorf("guard %s: %d rows of %s in:\n%s", guard, got, row, report)
			}
		}
	}
}
