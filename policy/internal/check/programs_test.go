package check_test

import (
	"strings"
	"testing"

	"sandline/policy/conformance"
	"sandline/policy/internal/config"
	"sandline/policy/internal/program"
	"sandline/policy/internal/reach"
)

// TestCheckAndReachAgreeOnEveryProgram allows each row of the program table, with no sandbox.
// broad-allow must report it exactly when reach gets a command of its own choosing, or any host, out of it.
func TestCheckAndReachAgreeOnEveryProgram(t *testing.T) {
	for _, name := range program.Names() {
		s := machine{"project": `{"permissions": {"defaultMode": "default", "allow": ["Bash(` + name + ` *)"]}}`}.load()
		answer, err := reach.Ask(config.Load(config.Input{Dir: conformance.Project, Home: conformance.Home, ManagedDir: conformance.ManagedDir, OS: "linux",
			Disk: config.NewDisk(machine{"project": textOf(s, pathOf("project"))}.input().Disk)}), reach.Question{Action: reach.Connect, Target: "unlisted.example.com"})
		if err != nil {
			t.Fatal(err)
		}
		risk := program.Assess(name + " *")
		reported, open := len(findingsOf(s, "broad-allow")) > 0, len(answer.Unprompted()) > 0
		switch {
		case reported && !open && (risk.Power != program.Network || strings.Contains(risk.Example, "example.com")):
			t.Errorf("%s: check reports it, but reach finds no open route", name)
		// Running the project's own code, or sending a name to look up, is what such a rule is written for.
		case open && !reported && (risk.Broad || risk.Script != "" || risk.Power == program.None):
			t.Errorf("%s: reach finds an open route, but check is quiet", name)
		}
	}
}
