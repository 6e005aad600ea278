package doctor

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"sandline/policy"
)

func TestPredict(t *testing.T) {
	on := policy.Requirements{Enabled: true}
	required := policy.Requirements{Enabled: true, FailIfUnavailable: true}
	for _, c := range []struct {
		name, os, programs string
		refused            bool
		needs              policy.Requirements
		want               Outcome
		problems           string
	}{
		{name: "all there", os: "linux", programs: "bwrap socat", needs: on, want: Sandboxed},
		{name: "no socat", os: "linux", programs: "bwrap", needs: on, want: FallsBack, problems: "socat-missing"},
		{name: "no bubblewrap", os: "linux", programs: "socat", refused: true, needs: on, want: FallsBack, problems: "bubblewrap-missing"},
		{name: "no socat, but required", os: "linux", programs: "bwrap", needs: required, want: RefusesToRun, problems: "socat-missing"},
		{name: "off still says what it would lack", os: "linux", programs: "bwrap", want: Off, problems: "socat-missing"},
		{name: "bubblewrap is there but fails", os: "linux", programs: "bwrap socat", refused: true, needs: required, want: CommandsBreak, problems: "sandbox-refused"},
		{name: "socatPath stands in", os: "linux", programs: "bwrap /opt/socat", needs: policy.Requirements{Enabled: true, Socat: "/opt/socat"}, want: Sandboxed},
		{name: "a wrong socatPath beats PATH", os: "linux", programs: "bwrap socat", needs: policy.Requirements{Enabled: true, Socat: "/opt/socat"}, want: FallsBack, problems: "socat-missing"},
		{name: "a wrong ripgrep", os: "linux", programs: "bwrap socat rg", needs: policy.Requirements{Enabled: true, Ripgrep: "/opt/rg"}, want: FallsBack, problems: "ripgrep-missing"},
		{name: "broken managed settings", os: "linux", programs: "bwrap socat", needs: policy.Requirements{Fatal: true}, want: RefusesToRun, problems: "broken-settings"},
		{name: "macOS needs no programs", os: "macos", needs: on, want: Sandboxed},
		{name: "Windows", os: "windows", refused: true, needs: on, want: FallsBack, problems: "native-windows"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := predict(machine{os: c.os, canSandbox: !c.refused, lookPath: func(program string) (string, error) {
				if slices.Contains(strings.Fields(c.programs), program) {
					return program, nil
				}
				return "", exec.ErrNotFound
			}}, c.needs)
			var ids []string
			for _, problem := range got.Problems {
				ids = append(ids, problem.ID)
			}
			if got.Outcome != c.want || strings.Join(ids, " ") != c.problems {
				t.Errorf("got %s %v, want %s [%s]", got.Outcome, ids, c.want, c.problems)
			}
		})
	}
}
