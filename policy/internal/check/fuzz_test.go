package check_test

import "testing"

// FuzzFindings gives any text to every check, in each kind of file, and works out every fix.
func FuzzFindings(f *testing.F) {
	for i, s := range readScenarios(f) {
		if i%4 == 0 {
			f.Add(s.machine["project"], s.machine["user"]+s.machine[".mcp.json"]+s.machine[".sandline.json"]+s.machine["skill"]+s.machine["agent"]+s.machine["workflow"]+s.machine["a.sh"])
		}
	}
	f.Fuzz(func(t *testing.T, project, other string) {
		s := machine{"project": project, "user": other, "managed": other, ".mcp.json": other, ".sandline.json": other,
			"skill": other, "agent": other, "workflow": other, ".claudeignore": other, "a.sh": other, "~/.claude.json": other}.load()
		for _, finding := range s.Findings() {
			if at := finding.Location; at.Start > at.End || at.End > len(textOf(s, at.File)) || finding.Message == "" {
				t.Fatalf("malformed finding %+v", finding)
			}
			s.Excerpt(finding.Location)
			for _, fix := range finding.Fixes {
				fix.Edits()
			}
		}
	})
}
