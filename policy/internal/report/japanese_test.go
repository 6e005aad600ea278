package report

import (
	"testing"

	"sandline/policy/internal/check"
)

func TestEveryCheckCanBeToldInJapanese(t *testing.T) {
	for _, c := range check.All() {
		if findingInJapanese(c.ID) == "" {
			t.Errorf("%s has no Japanese text", c.ID)
		}
	}
}
