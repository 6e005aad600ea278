package policy_test

import (
	"strings"
	"testing"

	"sandline/policy"
)

func TestVetRefusesAFixThatWidens(t *testing.T) {
	s := auditSnapshot(auditSettings(boxOn, `"deny": ["Read(/etc/hosts)", "Read(/etc/shadow)"]`))
	var fixes []policy.Fix
	for _, f := range s.Findings() {
		if f.Check == "misanchored-path" {
			fixes = append(fixes, f.Fixes[len(fixes)]) // first one that replaces its rule, then one that adds to it
		}
	}
	safe, refused := s.Vet(fixes)
	if len(safe) != 1 || safe[0].ID != "add-beside" || len(refused) != 1 || !strings.Contains(refused[0].Widening.Source.Rule, "Read(/etc/hosts)") {
		t.Errorf("kept %+v, refused %+v", safe, refused)
	}
}
