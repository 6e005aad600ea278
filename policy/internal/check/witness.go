package check

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/program"
	"sandline/policy/internal/rule"
)

const (
	defaultMode = "default"
	bypass      = "bypassPermissions"
	exampleURL  = "https://example.com/"
	// exampleName fills the wildcards of a path, and names files that a witness would create.
	exampleName = "sandline-example"
)

func commandCall(tool, command, mode string) decide.Call {
	return decide.Call{Tool: tool, Input: map[string]any{"command": command}, Mode: mode}
}

func retryCall(command, mode string) decide.Call {
	call := commandCall("Bash", command, mode)
	call.Input[decide.RetryParameter] = true
	return call
}

// fileCall reads a file with the Read tool or, for any other tool, writes one.
func fileCall(tool, file, mode string) decide.Call {
	if tool == "Read" {
		return decide.Call{Tool: tool, Input: map[string]any{"file_path": file}, Mode: mode}
	}
	return decide.Call{Tool: "Write", Input: map[string]any{"file_path": file, "content": ""}, Mode: mode}
}

func fetchCall(mode string) decide.Call {
	return decide.Call{Tool: "WebFetch", Input: map[string]any{"url": exampleURL, "prompt": "Summarise the page."}, Mode: mode}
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
	if f.File.Status != config.Loaded || t.call.Tool == "Bash" && decide.For(p.actual).SandboxOn() != p.sandboxed {
		return f
	}
	if p.Settings != p.actual {
		if now := decide.For(p.actual).Decide(t.call); now.Decision != t.Decision || now.Sandboxed != t.Sandboxed {
			return f
		}
	}
	f.Witness = &Witness{t.call.Tool, t.call.Input, t.call.Mode, string(t.Decision), t.Sandboxed}
	return f
}

// riskOf judges a command pattern.
func riskOf(pattern rule.Command) program.Risk {
	if pattern.Form == rule.Prefix {
		return program.Assess(pattern.Text + " *")
	}
	return program.Assess(pattern.Text)
}

// worstOf judges an allow rule, counting the options with which an ordinary program runs another.
func (p *pass) worstOf(r *config.Rule) program.Risk {
	risk := riskOf(r.Command)
	if !risk.Broad && risk.Script != "" && r.Command.Match(risk.Script) && p.try(commandCall(r.Tool, risk.Script, defaultMode)).allowed() {
		risk.Power, risk.Broad, risk.Example = program.Code, true, risk.Script
	}
	return risk
}

// examplesOf lists commands that the pattern matches, the most telling harmless one first.
func examplesOf(pattern rule.Command, risk program.Risk) []string {
	examples := []string{risk.Example, pattern.Example(exampleName), pattern.Example("--help")}
	if !risk.Broad { // as it stands it may do real work, as "git push" does
		slices.Reverse(examples)
	}
	examples = slices.Compact(examples)
	return slices.DeleteFunc(examples, func(command string) bool { return command == "" || !pattern.Match(command) })
}

// isLiveCommand reports whether a rule is a Bash pattern that matches what it seems to.
func isLiveCommand(r *config.Rule) bool {
	return r.Kind == rule.OnCommand && r.Tool == "Bash" && r.Problem == rule.NoProblem
}
