package policy_test

import (
	"strings"
	"testing"
)

func TestReportSaysACauseOnceAndKeepsEveryPlace(t *testing.T) {
	var files []string
	names := []string{"draft", "lint", "plan", "ship", "triage"}
	for _, name := range names {
		files = append(files, ".claude/skills/"+name+"/SKILL.md", "---\nallowed-tools: Write(docs/**)\n---\nDo it.\n")
	}
	s := auditSnapshot(`{}`, files...)
	_, findings, _ := strings.Cut(reportOf(t, s, "markdown", "en"), "## Findings")
	findings, _, _ = strings.Cut(findings, "\n## ")
	if strings.Count(findings, "ineffective-rule") != 1 || !strings.Contains(findings, "4 more like it:") {
		t.Errorf("the findings are not given as one:\n%s", findings)
	}
	for _, name := range names {
		if !strings.Contains(findings, name+"/SKILL.md:2") {
			t.Errorf("%s is missing from:\n%s", name, findings)
		}
	}
	if got := strings.Count(reportOf(t, s, "json", "en"), `"ineffective-rule"`); got != len(names) {
		t.Errorf("the JSON has %d of the %d findings", got, len(names))
	}
}
