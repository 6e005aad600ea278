// Package verify tries a project's boundary for real, and compares what happens with what the
// settings say. Every probe must be harmless even if the sandbox stops nothing.
package verify

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"sandline/cmd/sandline/internal/doctor"
	"sandline/exec"
	"sandline/platform"
	"sandline/policy"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// Options says whose boundary to try. Mode and Trust are as for a run.
type Options struct {
	Settings policy.Input
	Mode     string
	Trust    bool
	// Inside asks for the boundary of "sandline claude".
	Inside bool
	// OnNote hears which settings were left out.
	OnNote func(string)
}

// Report is the outcome. Its JSON form is what --json prints.
type Report struct {
	Version int `json:"version"`
	// OK is set when every probe that was tried ended as expected.
	OK         bool              `json:"ok"`
	Mode       platform.Mode     `json:"mode"`
	Probes     []Probe           `json:"probes"`
	ClaudeCode doctor.ClaudeCode `json:"claudeCode"`
	Inside     bool              `json:"inside,omitempty"`

	printer message.Printer
}

// Probe is one thing tried.
type Probe struct {
	// Subject is "claude" or "children" under Options.Inside.
	Subject string `json:"subject,omitempty"`
	// Action is "write", "read", "env" or "connect".
	Action   string  `json:"action"`
	Target   string  `json:"target"`
	Expected Outcome `json:"expected"`
	// Observed is empty when the probe would have shown nothing, and Skipped then says why.
	Observed Outcome `json:"observed,omitempty"`
	Skipped  string  `json:"skipped,omitempty"`
	// Rule is the setting or default behind Expected. File and Line are a setting's.
	Rule string `json:"rule"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`

	attempt attempt
}

// Outcome is "allowed" or "blocked".
type Outcome string

const (
	allowed Outcome = "allowed"
	blocked Outcome = "blocked"
)

func outcomeOf(succeeded bool) Outcome {
	if succeeded {
		return allowed
	}
	return blocked
}

func (p Probe) failed() bool { return p.Skipped == "" && p.Observed != p.Expected }

// trial gathers the probes for one boundary.
type trial struct {
	in       policy.Input
	box      *boundary.Sandbox
	snapshot *policy.Snapshot
	subject  string
	// token makes the names and answers of this run unlike any others.
	token  string
	probes []Probe
	seen   map[string]bool
	// approvedPort is the one listener for which the host prompt is answered yes.
	approvedPort int
	cleanups     []func()
}

func newTrial(in policy.Input, snapshot *policy.Snapshot, box *boundary.Sandbox) *trial {
	return &trial{in: in, box: box, snapshot: snapshot, token: rand.Text(), seen: map[string]bool{}}
}

// Run makes the attempts in real sandboxes. It fails if none can start.
func Run(ctx context.Context, o Options) (Report, error) {
	report := Report{Version: 1, Inside: o.Inside, printer: message.Printer{Language: message.LanguageOf(o.Settings.Language)}}
	snapshot := policy.Load(o.Settings)
	for i, subject := range o.subjects() {
		box, err := snapshot.Boundary().Sandbox(boundary.Options{Mode: o.Mode, Trusted: o.Trust, Claude: subject.process})
		if err != nil {
			return Report{}, err
		}
		for _, note := range box.Notes() {
			if i == 0 {
				o.OnNote(report.printer.Text(note))
			}
		}
		p := newTrial(o.Settings, snapshot, box)
		p.subject = subject.name
		if err := p.try(ctx, o); err != nil {
			return Report{}, err
		}
		report.Probes = append(report.Probes, p.probes...)
	}
	diagnosis := doctor.Examine(ctx, o.Settings)
	report.OK, report.Mode, report.ClaudeCode = !slices.ContainsFunc(report.Probes, Probe.failed), diagnosis.Sandline.Mode, diagnosis.ClaudeCode
	return report, nil
}

func (p *trial) try(ctx context.Context, o Options) error {
	defer p.cleanUp()
	if err := p.addAll(); err != nil {
		return err
	}
	return p.observe(ctx, o)
}

func (p *trial) say(m message.Message) string {
	return message.Printer{Language: message.LanguageOf(p.in.Language)}.Text(m)
}

func (p *trial) addAll() error {
	p.addWrites()
	if p.subject != "" {
		if err := p.addSessionWrites(); err != nil {
			return err
		}
	}
	p.addReads()
	p.addVariables()
	if err := p.addConnections(); err != nil {
		return message.New("verify.no-listener", message.Part("cause", message.Of(err))).Wrap(err)
	}
	return nil
}

func (p *trial) cleanUp() {
	for _, cleanup := range slices.Backward(p.cleanups) {
		cleanup()
	}
}

// add records a probe, unless the same is there already. With a reason to skip it, it is only listed.
func (p *trial) add(action, target string, expected boundary.Access, try attempt, skipped string) {
	if p.seen[action+" "+target] {
		return
	}
	p.seen[action+" "+target] = true
	target = p.snapshot.Mask(target)
	at := expected.Source
	p.probes = append(p.probes, Probe{
		Subject: p.subject, Action: action, Target: target, Expected: outcomeOf(expected.Decision == "allow"), Skipped: skipped,
		Rule: p.say(at.Rule), File: p.short(at.File), Line: at.Line, attempt: try,
	})
}

// because is an expectation that the policy has no verdict for.
func because(allow bool, rule string) boundary.Access {
	access := boundary.Access{Decision: "deny", Source: boundary.Source{Rule: message.Verbatim(rule)}}
	if allow {
		access.Decision = "allow"
	}
	return access
}

func (p *trial) observe(ctx context.Context, o Options) error {
	var tried []*Probe
	var attempts []attempt
	for i := range p.probes {
		if probe := &p.probes[i]; probe.Skipped == "" {
			tried, attempts = append(tried, probe), append(attempts, probe.attempt)
		}
	}
	var stdin, stdout, stderr bytes.Buffer
	if err := json.NewEncoder(&stdin).Encode(attempts); err != nil {
		return err
	}
	run := exec.Run
	if p.subject != "" {
		run = p.runInSession
	}
	result, err := run(ctx, exec.Options{Settings: p.in, Mode: o.Mode, Trust: o.Trust, Ask: p.answer},
		exec.Program{Argv: []string{p.self(), "verify", InsideCommand}, Stdin: &stdin, Stdout: &stdout, Stderr: &stderr})
	if err != nil {
		return err
	}
	outcomes := strings.Fields(stdout.String())
	if result.ExitCode != 0 || len(outcomes) != len(tried) {
		return message.New("verify.unfinished", message.Number("status", result.ExitCode), message.Text("errors", stderr.String())).Err()
	}
	for i, probe := range tried {
		probe.Observed = outcomeOf(Outcome(outcomes[i]) != blocked)
	}
	return nil
}

// self is this program as the sandbox can reach it: the settings may hide where it is installed.
func (p *trial) self() string {
	self, err := os.Executable()
	if err != nil || p.in.OS == "linux" && p.box.Read(self).Decision != "allow" {
		return "/proc/self/exe"
	}
	return self
}
