package check_test

import (
	"slices"
	"strings"
	"testing"
)

func TestARuleThatManySkillsListWarnsOnce(t *testing.T) {
	m := machine{"project": "{}"}
	for _, name := range []string{"a", "b", "c"} {
		m[".claude/commands/"+name+".md"] = "---\nallowed-tools: Bash, Write, Edit\n---\n"
	}
	var got []string
	for _, f := range findingsOf(m.load(), "broad-allow") {
		got = append(got, f.Severity+" "+f.Value)
	}
	if want := []string{"warning Bash", "info Write", "info Bash", "info Bash"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	m[".sandline.json"] = `{"version": 1, "ignore": [{"check": "broad-allow", "value": "Edit", "reason": "They edit notes"}]}`
	if accepted := m.load().Accepted(); len(accepted) != 1 {
		t.Errorf("an entry for any of the file tools accepts the advice on all, but got %+v", accepted)
	}
}

func TestCodeThroughAnOptionIsAdviceBesideAnInterpreter(t *testing.T) {
	found := findingsOf(machine{"project": `{"permissions": {"allow": ["Bash(rg *)", "Bash(python3 *)"]}}`}.load(), "broad-allow")
	if len(found) != 2 || found[0].Severity != "info" || !strings.Contains(found[0].Message, "rg --pre") || found[1].Severity != "warning" {
		t.Errorf("got %+v", found)
	}
}
