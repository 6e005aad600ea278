package darwin

import (
	"io"
	"strings"
	"testing"

	"sandline/platform/plan"
)

func TestRealSeatbeltPassesTheSelfTest(t *testing.T) {
	check(t, SelfTest(t.Context(), SystemTools()))
}

// One rule that sandbox-exec cannot read spoils the whole profile.
func TestRealSeatbeltReadsEveryKindOfRule(t *testing.T) {
	specs := examples()
	specs["long"] = plan.Plan{DenyRead: []plan.Path{{Path: "/" + strings.Repeat("a.b/", 240) + "name"}}}
	for name, spec := range specs {
		box, screen := start(t, SystemTools(), spec, "echo inside")
		shown, _ := io.ReadAll(screen)
		if status, err := box.Wait(); err != nil || status != 0 || !strings.Contains(string(shown), "inside") {
			t.Errorf("%s: status %v, error %v, output %q", name, status, err, shown)
		}
	}
}
