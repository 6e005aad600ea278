package check_test

import (
	"fmt"
	"strings"
	"testing"

	"sandline/policy"
)

func TestNothingShowsADetectedSecret(t *testing.T) {
	const mark = "Zk8Q"
	s := machine{
		"project": `{"sandbox": {"enabled": true}, "env": {"API_KEY": "Zk8Q12ab"}, "apiKeyHelper": "get --token Zk8Q34cd",
			"permissions": {"allow": ["Bash(curl -u me:Zk8Q56ef https://example.com)"], "deny": ["bash(PGPASSWORD=Zk8Q78gh psql *)"]}}`,
		".mcp.json": `{"mcpServers": {"a": {"command": "npx", "args": ["a", "--api-key", "Zk8Q90ij"]}}}`,
	}.load()
	if n := len(findingsOf(s, "literal-secret")); n != 5 {
		t.Fatalf("%d secrets found, want 5", n)
	}
	var shown strings.Builder
	for _, f := range s.Findings() {
		fmt.Fprintln(&shown, f, f.Witness, s.Excerpt(f.Location))
	}
	for _, file := range s.Files() {
		fmt.Fprintln(&shown, s.Lenses(file.Path))
		for offset := 0; offset < len(file.Text); offset += 3 {
			hover, _ := s.Hover(file.Path, offset)
			fmt.Fprintln(&shown, hover)
		}
	}
	report, err := s.Report(policy.ReportOptions{Format: "json", Language: "en"})
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(shown.String() + report) {
		if strings.Contains(line, mark) {
			t.Fatalf("a secret is shown: %s", line)
		}
	}
}
