package problem

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestCatalogueHasTheSameWords(t *testing.T) {
	text, err := os.ReadFile("../../../policy/message/en/problem.txt")
	if err != nil {
		t.Fatal(err)
	}
	got, want := map[string]string{}, advice()
	for line := range strings.Lines(string(text)) {
		if name, entry, found := strings.Cut(strings.TrimSpace(line), " = "); found {
			got[name] = strings.ReplaceAll(entry, `\n`, "\n")
		}
	}
	for name, cause := range causes() {
		want[name] = cause.text
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
