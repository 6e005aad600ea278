package doctor

import (
	"cmp"
	"fmt"

	"sandline/policy"
)

// Outcome is what becomes of Claude Code's commands on this machine.
type Outcome string

// The outcomes. Those on Linux were recorded from Claude Code.
const (
	Sandboxed     Outcome = "sandboxed"
	Off           Outcome = "off"
	FallsBack     Outcome = "falls-back"
	RefusesToRun  Outcome = "refuses"
	CommandsBreak Outcome = "commands-fail"
)

// ClaudeCode is a prediction from the settings and the machine: Claude Code is never run.
type ClaudeCode struct {
	Outcome Outcome `json:"outcome"`
	// DecidedAt is the file and line that turn the sandbox on or off, if any do.
	DecidedAt string `json:"decidedAt,omitempty"`
	// Problems are what its sandbox lacks here, even while it is off.
	Problems []Problem `json:"problems"`
}

type machine struct {
	os         string
	canSandbox bool
	lookPath   func(program string) (string, error)
}

func predict(m machine, needs policy.Requirements) ClaudeCode {
	if needs.Fatal {
		return ClaudeCode{Outcome: RefusesToRun, Problems: []Problem{{"broken-settings", "The managed settings cannot be read.", "`sandline check` shows why."}}}
	}
	c := ClaudeCode{Outcome: Sandboxed, DecidedAt: place(needs.EnabledAt), Problems: m.missing(needs)}
	switch {
	case len(c.Problems) > 0 && needs.FailIfUnavailable:
		c.Outcome = RefusesToRun
	case len(c.Problems) > 0:
		c.Outcome = FallsBack
	case !m.canSandbox:
		// Claude Code checks that the programs exist, not that they work.
		c.Outcome = CommandsBreak
		c.Problems = append(c.Problems, Problem{"sandbox-refused", "This machine refuses to start a sandbox.", "Follow the remedy that `sandline doctor` gives for sandline."})
	}
	if !needs.Enabled {
		c.Outcome = Off
	}
	return c
}

// missing lists what Claude Code looks for before it sandboxes, and would not find.
func (m machine) missing(needs policy.Requirements) []Problem {
	if m.os == "windows" {
		return []Problem{{"native-windows", "Claude Code has no sandbox on native Windows.", "Run it inside WSL2."}}
	}
	problems := []Problem{}
	need := func(pkg, usual, key, configured string) {
		if _, err := m.lookPath(cmp.Or(configured, usual)); err == nil {
			return
		}
		problem := Problem{pkg + "-missing", usual + " is not on PATH.", "Install the " + pkg + " package with the system's package manager."}
		if configured != "" {
			problem.Message = fmt.Sprintf("%s names %q, which is not a program here.", key, configured)
			problem.Remedy = "Correct or remove that setting."
		}
		problems = append(problems, problem)
	}
	if m.os == "linux" {
		need("bubblewrap", "bwrap", "sandbox.bwrapPath", needs.Bwrap)
		need("socat", "socat", "sandbox.socatPath", needs.Socat)
		if needs.Ripgrep != "" { // otherwise it uses its own
			need("ripgrep", "rg", "sandbox.ripgrep", needs.Ripgrep)
		}
	}
	return problems
}
