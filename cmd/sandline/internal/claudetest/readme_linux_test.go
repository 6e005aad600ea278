package claudetest

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"sandline/policy/conformance/claude"
)

// The lines that start with make are run by .ci/run, and the guide's console blocks by its own test.
func TestTheReadmeLeadsToAConfinedAgent(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"README.md", "README.ja.md"} {
		page, err := os.ReadFile("../../../../" + name)
		if err != nil {
			t.Fatal(err)
		}
		m := newMachine(t, files{"data/p.csv": patients})
		model := m.serve(claude.Bash("echo in=$SANDLINE; python3 -c \"print(open('data/p.csv').read())\""), read(project+"/data/p.csv"))
		for _, line := range regexp.MustCompile(`(?m)^(sandline .*?) +#`).FindAllStringSubmatch(string(page), -1) {
			if command := line[1]; command == "sandline claude" {
				m.play(&claude.Session{Model: model}, "--", "--allowedTools=Bash")
			} else {
				m.outside(command)
			}
		}
		if !model.Saw("in=guard") || model.Saw("PATIENT") {
			t.Errorf("%s: the agent did not run confined", name)
		}
		if found := m.outside("bash -lc 'command -v claude'"); !strings.Contains(found, "sandline/bin/claude") {
			t.Errorf("%s: typing claude starts %s", name, found)
		}
	}
}
