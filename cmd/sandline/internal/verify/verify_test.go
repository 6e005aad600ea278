//go:build unix

package verify

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"
	"golang.org/x/tools/txtar"

	"sandline/platform"
	"sandline/policy"
)

const machine = `
-- home/.claude/settings.json --
{"sandbox": {"credentials": {"envVars": [{"name": "API_TOKEN", "mode": "deny"}]},
             "filesystem": {"denyWrite": ["~/app/release", "~/app/deploy/keys"], "denyRead": ["~/app/empty", "~/app/pipe"]}},
 "permissions": {"deny": ["Read(./data/**)", "Read(**/*.pem)", "Edit(./README.md)"]}}
-- home/.ssh/id_ed25519 --
key
-- home/app/README.md --
text
-- home/app/.git/HEAD --
ref: refs/heads/main
-- home/app/.git/config --
[core]
-- home/app/.git/hooks/pre-commit --
exit 0
-- home/app/data/2024/alice.csv --
record
-- home/app/certs/site.pem --
key
`

// planOnScratchMachine returns the plan and the machine's root.
func planOnScratchMachine(t *testing.T) (*trial, string) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	files, err := txtar.FS(txtar.Parse([]byte(machine)))
	check(t, err)
	check(t, os.CopyFS(root, files))
	check(t, os.Mkdir(root+"/tmp", 0o700))
	check(t, os.Mkdir(root+"/home/app/empty", 0o700))
	check(t, unix.Mkfifo(root+"/home/app/pipe", 0o600))
	t.Setenv("API_TOKEN", "value")

	in := policy.Input{Dir: root + "/home/app", Home: root + "/home", ManagedDir: root + "/managed", TempDir: root + "/tmp", OS: "linux", Disk: platform.Disk()}
	snapshot := policy.Load(in)
	box, err := snapshot.Boundary().Sandbox(policy.SandboxOptions{})
	check(t, err)
	p := newTrial(in, snapshot, box)
	t.Cleanup(p.cleanUp)
	p.addWrites()
	p.addReads()
	p.addVariables()
	return p, root
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// listing holds every name, and each file's content and time.
func listing(t *testing.T, root string) (lines []string) {
	check(t, filepath.Walk(root, func(name string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			content, _ := os.ReadFile(name)
			name += fmt.Sprintf(" %v %q", info.ModTime(), content)
		}
		lines = append(lines, name)
		return err
	}))
	return lines
}

// A probe that failed here would pass for "blocked" in a sandbox that blocks nothing.
func TestWithNoSandboxEveryProbeGetsThroughAndChangesNothing(t *testing.T) {
	t.Setenv("SANDLINE_VERIFY_TOKEN", "made-up-4417") // verify sets it only for the sandbox
	p, root := planOnScratchMachine(t)
	before := listing(t, root)
	var denials []string
	for _, probe := range p.probes {
		if probe.Skipped != "" || probe.Expected != blocked {
			continue
		}
		denials = append(denials, probe.Action+" "+probe.Target)
		if proof, err := probe.attempt.try(t.Context()); err != nil || proof == "" || proof != probe.attempt.Proof {
			t.Errorf("%s %s did not get through: proof %q, error %v", probe.Action, probe.Target, proof, err)
		}
	}
	if diff := cmp.Diff(before, listing(t, root)); diff != "" {
		t.Errorf("the probes changed files:\n%s", diff)
	}
	for _, want := range []string{
		"write ~/", "write ~/.claude/settings.json", "write README.md", "write release (new)", "write deploy/keys (new)",
		"write .claude/settings.json (new)", "write .git/config", "write .git/hooks/",
		"read data/", "read empty/", "read **/*.pem", "read ~/.ssh/", "env API_TOKEN",
	} {
		if !slices.Contains(denials, want) {
			t.Errorf("%q was not tried, only %q", want, denials)
		}
	}
}

func TestSpecialFilesAreNotOpenedAndHiddenNamesNotShown(t *testing.T) {
	p, _ := planOnScratchMachine(t)
	var text strings.Builder
	Report{Probes: p.probes}.Write(&text)
	for _, name := range []string{"alice", "site.pem", "id_ed25519"} {
		if strings.Contains(text.String(), name) {
			t.Errorf("the report names %s:\n%s", name, &text)
		}
	}
	if !slices.ContainsFunc(p.probes, func(probe Probe) bool {
		return probe.Target == "pipe" && strings.HasPrefix(probe.Skipped, "opening a device")
	}) {
		t.Errorf("the pipe is not listed as skipped:\n%s", &text)
	}
}

func TestAnotherFileAtTheSamePathIsNoProof(t *testing.T) {
	file := filepath.Join(t.TempDir(), "stand-in")
	check(t, os.WriteFile(file, nil, 0o600))
	real := identity(os.Stat(filepath.Dir(file)))
	if proof, _ := (attempt{Kind: openToRead, Target: []byte(file)}).try(t.Context()); proof == "" || proof == real {
		t.Errorf("opening a stand-in gave %q, and the real file is %q", proof, real)
	}
}
