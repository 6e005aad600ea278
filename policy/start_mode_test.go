package policy_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"sandline/policy"
)

func TestAnswersAreForTheModeThatASessionStartsIn(t *testing.T) {
	for _, c := range []struct{ permissions, mode, write string }{
		{``, "auto", "open"},
		{`"defaultMode": "bypassPermissions"`, "auto", "open"}, // which a repository cannot choose
		{`"defaultMode": "default"`, "default", "prompts"},
		{`"defaultMode": "manual"`, "default", "prompts"},
		{`"defaultMode": "dontAsk"`, "dontAsk", "blocked"},
		{`"disableAutoMode": "disable"`, "default", "prompts"},
	} {
		s := auditSnapshot(auditSettings(boxOn, c.permissions))
		found, _ := s.Reach(policy.ReachQuestion{Action: "write", Target: "notes.txt"})
		if found.Mode != c.mode || found.Routes[0].Status != c.write {
			t.Errorf("{%s}: reach finds the file tools %s in %s mode", c.permissions, found.Routes[0].Status, found.Mode)
		}
		if page, _ := s.Report(policy.ReportOptions{}); !strings.Contains(page, "These answers are for `"+c.mode+"` mode") {
			t.Errorf("{%s}: the report does not name %s mode", c.permissions, c.mode)
		}
		text := s.Explain(policy.Call{Tool: "Bash", Input: map[string]any{"command": "make"}}).Text()
		if strings.Contains(text, "a terminal starts in auto mode, where the verdict is classifier") != (c.mode == "auto") {
			t.Errorf("{%s}: explain says\n%s", c.permissions, text)
		}
	}
}

func TestDiffSeesAutoModeComeBack(t *testing.T) {
	before, after := auditSnapshot(auditSettings(boxOn, `"defaultMode": "default"`)), auditSnapshot(auditSettings(boxOn, ""))
	if changes := after.DiffFrom(before).Changes; len(changes) != 1 || changes[0].Direction != "widened" || !changes[0].Removed {
		t.Errorf("got %+v", changes)
	}
}

func TestExplainNamesTheFileThatAFlagDrops(t *testing.T) {
	in := policy.Input{Dir: "/p", Home: "/h", OS: "linux", Disk: fstest.MapFS{"p/.claude/settings.json": {Data: []byte(`{"permissions": {"deny": ["Bash(make *)"]}}`)}}}
	for flags, want := range map[string]bool{"--setting-sources user": true, "--setting-sources project": false, "": false} {
		in.ClaudeFlags = flags
		text := policy.Load(in).Explain(policy.Call{Tool: "Bash", Input: map[string]any{"command": "make a"}}).Text()
		if strings.Contains(text, "from loading .claude/settings.json, with which the verdict would be deny") != want {
			t.Errorf("%q:\n%s", flags, text)
		}
	}
}
