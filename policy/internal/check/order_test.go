package check

import (
	"slices"
	"testing"
	"testing/fstest"

	"sandline/policy/internal/config"
)

func TestNoCheckDependsOnItsPlace(t *testing.T) {
	s := config.Load(config.Input{Dir: "/p", Home: "/h", ManagedDir: "/m", OS: "linux", Disk: config.NewDisk(fstest.MapFS{
		"p/.claude/settings.json": {Data: []byte(`{"sandbox": {"enabled": true}, "permissions": {"allow": ["Bash(curl *)"], "deny": ["bash"]}, "noSuchKey": 1}`)},
		"p/.sandline.json":        {Data: []byte(`{"version": 1, "ignore": [{"check": "unknown-key", "reason": "r"}, {"check": "bypass-mode", "reason": "r"}]}`)},
	})})
	found := func(checks []Check) (lines []string) {
		result := run(s, checks)
		for _, f := range slices.Concat(result.Open, result.Accepted) {
			lines = append(lines, f.Check+": "+f.Message.String()+f.Reason)
		}
		return slices.Sorted(slices.Values(lines))
	}
	backwards := All()
	slices.Reverse(backwards)
	if want, got := found(All()), found(backwards); len(want) < 5 || !slices.Equal(got, want) {
		t.Errorf("in order: %q\nbackwards: %q", want, got)
	}
}
