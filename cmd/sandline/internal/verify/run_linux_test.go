package verify

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sandline/platform"
	"sandline/platform/plan"
	"sandline/platform/platformtest"
)

// TestMain lets this binary play sandline's parts in a sandbox.
func TestMain(m *testing.M) {
	platform.Init()
	if !slices.Equal(os.Args[1:], []string{"verify", InsideCommand}) {
		m.Run()
	} else if err := Inside(context.Background(), os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func TestAsOrdinaryUser(t *testing.T) { platformtest.RerunUnprivileged(t, "^Test(Run|WithNoSandbox)") }

func TestRunWorksWhenTheSettingsHideThisProgram(t *testing.T) {
	if support := platform.Probe(t.Context(), plan.Plan{}); support.Mode == "" && os.Getenv("CI") != "true" {
		t.Skip(support.Problems)
	}
	p, root := planOnScratchMachine(t)
	self, err := os.Executable()
	check(t, err)
	check(t, os.Mkdir(root+"/managed", 0o777))
	check(t, os.WriteFile(root+"/managed/managed-settings.json", fmt.Appendf(nil, `{"sandbox": {"filesystem": {"denyRead": [%q]}}}`, self), 0o666))
	check(t, os.Chmod(filepath.Join(p.in.Dir, "README.md"), 0o444))

	report, err := Run(t.Context(), Options{Settings: p.in, OnNote: func(note string) { t.Log(note) }})
	check(t, err)
	var text strings.Builder
	report.Write(&text)
	if !report.OK || !slices.ContainsFunc(report.Probes, func(probe Probe) bool { return probe.Target == self && probe.Observed == blocked }) {
		t.Errorf("want every probe as expected, this program's among them:\n%s", &text)
	}
	// The sandbox gets no credit for what file permissions stop.
	unproven := slices.ContainsFunc(report.Probes, func(probe Probe) bool {
		return probe.Target == "README.md" && strings.HasPrefix(probe.Skipped, "file permissions")
	})
	if ordinary := os.Geteuid() != 0; unproven != ordinary {
		t.Errorf("the write to a read-only file was skipped: %t, want %t\n%s", unproven, ordinary, &text)
	}
}
