package doctor

import (
	"cmp"
	"strconv"

	"sandline/policy"
	"sandline/policy/message"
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
	// Unknown is for a doctor that runs inside a sandbox.
	Unknown Outcome = "unknown"
)

// ClaudeCode is a prediction from the settings and the machine: Claude Code is never run.
type ClaudeCode struct {
	Outcome Outcome `json:"outcome"`
	// Release is the one that sandline judges as.
	Release Release `json:"release"`
	// DecidedAt is the file and line that turn the sandbox on or off, if any do.
	DecidedAt string `json:"decidedAt,omitempty"`
	// Problems are what its sandbox lacks here, even while it is off.
	Problems []Problem `json:"problems"`

	printer message.Printer
}

// Release is a release of Claude Code, and how it was chosen; see policy.Release.
type Release struct {
	Version string `json:"version"`
	Basis   string `json:"basis"`

	name, note string
}

type machine struct {
	os         string
	canSandbox bool
	lookPath   func(program string) (string, error)
	// inside is set where an outer sandbox, and not the machine, may be what refuses.
	inside  bool
	printer message.Printer
}

func (m machine) problem(id string, what, remedy message.Message) Problem {
	return Problem{id, m.printer.Text(what), m.printer.Text(remedy)}
}

func predict(m machine, needs policy.Requirements) ClaudeCode {
	if needs.Fatal {
		broken := m.problem("broken-settings", message.New("doctor.managed-broken"), message.New("doctor.check-shows-why"))
		return ClaudeCode{Outcome: RefusesToRun, Problems: []Problem{broken}, printer: m.printer}
	}
	c := ClaudeCode{Outcome: Sandboxed, DecidedAt: place(needs.EnabledAt), Problems: m.missing(needs), printer: m.printer}
	switch {
	case len(c.Problems) > 0 && needs.FailIfUnavailable:
		c.Outcome = RefusesToRun
	case len(c.Problems) > 0:
		c.Outcome = FallsBack
	case m.inside:
		c.Outcome = Unknown
	case !m.canSandbox:
		// Claude Code checks that the programs exist, not that they work.
		c.Outcome = CommandsBreak
		c.Problems = append(c.Problems, m.problem("sandbox-refused", message.New("doctor.machine-refuses"), message.New("doctor.follow-remedy")))
	}
	if !needs.Enabled {
		c.Outcome = Off
	}
	return c
}

// missing lists what Claude Code looks for before it sandboxes, and would not find.
func (m machine) missing(needs policy.Requirements) []Problem {
	if m.os == "windows" {
		return []Problem{m.problem("native-windows", message.New("doctor.native-windows"), message.New("doctor.use-wsl"))}
	}
	problems := []Problem{}
	need := func(pkg, usual, key, configured string) {
		if _, err := m.lookPath(cmp.Or(configured, usual)); err == nil {
			return
		}
		what, remedy := message.New("doctor.not-on-path", message.Text("program", usual)), message.New("doctor.install", message.Text("package", pkg))
		if configured != "" {
			what = message.New("doctor.not-a-program", message.Text("key", key), message.Text("value", strconv.Quote(configured)))
			remedy = message.New("doctor.correct-setting")
		}
		problems = append(problems, m.problem(pkg+"-missing", what, remedy))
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
