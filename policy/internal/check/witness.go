package check

import (
	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/example"
	"sandline/policy/internal/program"
	"sandline/policy/internal/rule"
)

const (
	defaultMode = "default"
	bypass      = "bypassPermissions"
	exampleURL  = "https://example.com/"
	// exampleName fills the wildcards of a path, and names files that a witness would create.
	exampleName = example.WitnessName
)

func commandCall(tool, command, mode string) decide.Call {
	return example.In(mode, example.Shell(tool, command))
}

func retryCall(command, mode string) decide.Call {
	return example.In(mode, example.Retry(example.Bash(command)))
}

func fileCall(tool, file, mode string) decide.Call { return example.In(mode, example.File(tool, file)) }

func fetchCall(mode string) decide.Call {
	return example.In(mode, example.Fetch(example.Witness.Host("*"), 0))
}

// A trial is a call together with the engine's verdict on it.
type trial struct {
	call decide.Call
	decide.Verdict
}

func (p *pass) try(call decide.Call) trial { return trial{call, p.engine.Decide(call)} }

func (t trial) allowed() bool { return t.Decision == decide.Allow }

// escapes reports whether the call runs with neither a prompt nor a sandbox.
func (t trial) escapes() bool { return t.allowed() && !t.Sandboxed }

// prove attaches a trial as the finding's witness, provided that it goes the same way as things
// stand: it may not, while a file that takes part is dropped.
func (p *pass) prove(f *Finding, t trial) *Finding {
	// In these cases the call goes the way it does for another reason, and no fix would stop it.
	if f.File.Status != config.Loaded || t.call.Tool == "Bash" && decide.For(p.actual).SandboxOn() != p.sandboxed || aborts(p.actual, t.call.Via, t.call.Mode) {
		return f
	}
	if p.Settings != p.actual {
		if now := decide.For(p.actual).Decide(t.call); now.Decision != t.Decision || now.Sandboxed != t.Sandboxed {
			return f
		}
	}
	f.Witness = witnessOf(t.call, t.Verdict)
	return f
}

func witnessOf(call decide.Call, v decide.Verdict) *Witness {
	w := &Witness{Tool: call.Tool, Input: call.Input, Mode: call.Mode, Decision: string(v.Decision), Sandboxed: v.Sandboxed}
	if call.Via.Name != "" {
		w.Via = call.Via.Kind + ":" + call.Via.Name
	}
	return w
}

// riskOf judges a command pattern.
func riskOf(pattern rule.Command) program.Risk { return program.Assess(example.Glob(pattern)) }

// worstOf judges an allow rule, counting the options with which an ordinary program runs another.
func (p *pass) worstOf(r allowance) program.Risk { return p.withScript(r, riskOf(r.Command)) }

// withScript raises a rule's risk if it approves the option with which its program runs another.
func (p *pass) withScript(r allowance, risk program.Risk) program.Risk {
	if !risk.Broad && risk.Script != "" && r.Command.Match(risk.Script) && r.try(p.Settings, commandCall(r.Tool, risk.Script, defaultMode)).allowed() {
		risk.Power, risk.Broad, risk.Example = program.Code, true, risk.Script
	}
	return risk
}

// isLiveCommand reports whether a rule is a Bash pattern that matches what it seems to.
func isLiveCommand(r *config.Rule) bool {
	return r.Kind == rule.OnCommand && r.Tool == "Bash" && r.Problem == rule.NoProblem
}
