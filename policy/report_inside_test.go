package policy_test

import (
	"strings"
	"testing"

	"sandline/policy"
)

func TestReportInsideDescribesOnlyAConfinedSession(t *testing.T) {
	l := laptop{
		".sandline.json": neverData, "data/a": "", "a.sh": "#!/bin/sh\n",
		".claude/settings.json": `{"permissions": {"allow": ["Bash(docker *)"]}, "hooks": {"PostToolUse": [{"hooks": [
			{"type": "command", "command": "./a.sh"}, {"type": "http", "url": "https://h.example.com/x"}, {"type": "mcp_tool", "server": "db", "tool": "x"}]}]}}`,
	}
	page, err := l.load(t).Report(policy.ReportOptions{Inside: true})
	if err != nil || !strings.Contains(page, "It also calls 1 service over the network") {
		t.Fatalf("%v\n%s", err, page)
	}
	for _, plain := range []string{"outside it", "Outside the sandbox", "can read `data/`", "with no sandbox", "With no sandbox", "The sandbox is off"} {
		if strings.Contains(page, plain) {
			t.Errorf("it says %q:\n%s", plain, page)
		}
	}
}
