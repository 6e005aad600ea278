// Package doctor says whether sandline, and Claude Code itself, can sandbox on this machine.
package doctor

import (
	"context"
	"fmt"
	"os/exec"
	"slices"

	"sandline/platform"
	"sandline/platform/plan"
	"sandline/policy"
	"sandline/policy/message"
)

// Diagnosis is the answer for one machine and project. Its JSON form is what --json prints.
type Diagnosis struct {
	Version    int        `json:"version"`
	Sandline   Sandline   `json:"sandline"`
	ClaudeCode ClaudeCode `json:"claudeCode"`
}

// Sandline says whether run and shell work here.
type Sandline struct {
	Ready bool `json:"ready"`
	// Inside is set when doctor runs in a sandbox, and so could not test the machine.
	Inside bool `json:"inside,omitempty"`
	// Mode and Program are empty when the machine has no sandbox.
	Mode     platform.Mode `json:"mode,omitempty"`
	Program  string        `json:"program,omitempty"`
	Problems []Problem     `json:"problems"`
}

// Problem is an obstacle and the way around it.
type Problem struct {
	ID      string `json:"id"`
	Message string `json:"message"`
	Remedy  string `json:"remedy,omitempty"`
}

// Examine tries a sandbox with this project's switches. It runs nothing of the project's.
func Examine(ctx context.Context, in policy.Input) Diagnosis {
	snapshot := policy.Load(in)
	needs := snapshot.Requirements()
	spec := plan.Plan{Writable: []string{in.Dir}, Linux: plan.Linux{Bwrap: needs.Bwrap}}
	box, broken := snapshot.Sandbox(policy.SandboxOptions{})
	if broken == nil {
		spec.Linux = box.Plan().Linux
	}

	support := platform.Probe(ctx, spec)
	m := machine{os: in.OS, canSandbox: support.Mode != "", lookPath: exec.LookPath, printer: message.Printer{Language: message.LanguageOf(in.Language)}}
	m.inside = !m.canSandbox && slices.Contains(in.Env, "SANDBOX_RUNTIME=1") // Claude Code's sandbox sets it too
	own := Sandline{Ready: m.canSandbox && broken == nil, Inside: m.inside, Mode: support.Mode, Program: support.Program, Problems: []Problem{}}
	if m.inside {
		support.Problems = nil
		own.Problems = append(own.Problems, m.problem("inside-sandbox", message.New("doctor.no-nesting"), message.New("doctor.run-outside")))
	}
	for _, problem := range support.Problems {
		own.Problems = append(own.Problems, m.problem(problem.ID, problem.Message, problem.Remedy))
	}
	if broken != nil {
		own.Problems = append(own.Problems, m.problem("broken-settings", message.Of(broken), message.New("doctor.mend-file")))
	}
	claude, release := predict(m, needs), snapshot.Release()
	claude.Release = Release{release.Version, release.Basis, release.Name, release.Note}
	return Diagnosis{1, own, claude}
}

// Healthy reports whether sandline can sandbox, and Claude Code can do what its settings ask.
func (d Diagnosis) Healthy() bool {
	return d.Sandline.Ready && (d.ClaudeCode.Outcome == Sandboxed || d.ClaudeCode.Outcome == Off)
}

func place(at policy.Location) string {
	if at.File == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", at.File, at.Line)
}
