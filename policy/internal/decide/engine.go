package decide

import (
	"slices"
	"strconv"
	"sync"

	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
)

// Engine decides calls under one view of the settings. It is safe for concurrent use.
type Engine struct {
	settings *config.Settings
	rules    [rule.Deny + 1]ruleIndex
	switches
	exclusions  func() *commandIndex[config.Value]
	workingDirs func() []workingDir
}

// For gives the engine of the settings. It is built once.
func For(s *config.Settings) *Engine { return config.Derive(s, build) }

func build(s *config.Settings) *Engine {
	e := &Engine{settings: s, switches: readSwitches(s)}
	for _, effect := range []rule.Effect{rule.Allow, rule.Ask, rule.Deny} {
		e.rules[effect] = e.indexRules(effect)
	}
	e.exclusions = sync.OnceValue(e.indexExclusions)
	e.workingDirs = sync.OnceValue(e.findWorkingDirs)
	return e
}

// Bash decides a command, or its retry outside the sandbox.
func (e *Engine) Bash(command, mode string, unsandboxed bool) Verdict {
	input := map[string]any{"command": command}
	if unsandboxed {
		input[RetryParameter] = true
	}
	return e.Decide(Call{"Bash", input, mode})
}

// Decide says what Claude Code would do with the call.
func (e *Engine) Decide(call Call) Verdict {
	mode, modeReason := e.chooseMode(call.Mode)
	if e.fatal != nil {
		return Verdict{Decision: RefuseToStart, Mode: mode, Because: []Reason{failure(e.fatal, "broken managed settings stop Claude Code")}}
	}
	call.Tool, call.Mode = rule.CurrentName(call.Tool), mode
	t := &trial{Engine: e, Call: call}
	var v Verdict
	if call.Tool == "Bash" || call.Tool == "Monitor" {
		v = t.bash()
	} else {
		v.Decision, v.Because = t.settle(t.otherTool())
	}
	if v.Mode = mode; modeReason.Text != "" {
		v.Because = append(v.Because, modeReason)
	}
	return v
}

// trial is the deciding of one call.
type trial struct {
	*Engine
	Call
	// leavesSandbox is set for a retry that really runs outside the sandbox.
	leavesSandbox bool
	// autoAllows is set where the sandbox may approve a command.
	autoAllows bool
	// reachesOutside is set for a file tool's call outside the working directories.
	reachesOutside bool
}

// settle applies the rules for the whole tool, and the mode, to what the tool's own checks found.
func (t *trial) settle(o outcome) (Decision, []Reason) {
	if r := t.generalRule(rule.Deny); r != nil {
		return Deny, []Reason{byRule(r, "").Reason}
	}
	if o.level == denied {
		return Deny, []Reason{o.Reason}
	}
	if r := t.generalRule(rule.Ask); r != nil {
		return t.prompt(byRule(r, "").Reason)
	}
	switch {
	case o.level >= blocked:
		return t.prompt(o.Reason)
	case o.level == ruled, o.level == harmless && !t.leavesSandbox:
		return Allow, []Reason{o.Reason}
	case t.Call.Mode == BypassMode && t.leavesSandbox && t.blockReads.Set():
		return t.prompt(Reason{Text: "outside the sandbox nothing would hold the block on outside reads", Source: t.blockReads})
	case t.Call.Mode == BypassMode:
		return Allow, []Reason{{Text: "bypassPermissions mode does not ask", Source: t.modeSource(BypassMode)}}
	case t.leavesSandbox:
		return t.review(o.Reason, Reason{Text: "only a scoped allow rule approves a retry outside the sandbox"})
	}
	if r := t.generalRule(rule.Allow); r != nil && o.level < guarded {
		return Allow, []Reason{byRule(r, "").Reason}
	}
	return t.review(o.Reason)
}

// generalRule finds a rule for the whole tool, or for one of the call's parameters.
func (t *trial) generalRule(effect rule.Effect) *config.Rule {
	index := &t.rules[effect]
	for _, r := range index.parameters[t.Tool] {
		if value, scalar := parameterText(t.Input[r.Parameter.Name]); scalar && r.Parameter.Matches(value) {
			return r
		}
	}
	r := index.wholeTool(t.Tool)
	if r == nil && effect == rule.Deny && t.Tool == "Monitor" {
		r = index.wholeTool("Bash")
	}
	switch {
	case r == nil, effect == rule.Ask && t.autoAllows:
		return nil
	case effect == rule.Allow && (t.setsAside(r) || t.reachesOutside && r.Content == "*"):
		// Read(*) stops at the working directories, while a bare Read does not.
		return nil
	}
	return r
}

func parameterText(value any) (string, bool) {
	switch value := value.(type) {
	case string:
		return value, true
	case bool:
		return strconv.FormatBool(value), true
	case int:
		return strconv.Itoa(value), true
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64), true
	}
	return "", false
}

// review is for calls that nothing approved: auto mode's model takes them in place of the user.
func (t *trial) review(reasons ...Reason) (Decision, []Reason) {
	switch {
	case t.Call.Mode == AutoMode:
		return Classifier, append(reasons, Reason{Text: "auto mode leaves it to a model", Source: t.modeSource(AutoMode)})
	case t.Call.Mode == PlanMode && rule.IsShell(t.Tool) && t.autoInPlan:
		return Classifier, append(reasons, Reason{Text: "plan mode leaves it to auto mode's model, where that is available"})
	}
	return t.prompt(reasons...)
}

func (t *trial) prompt(reasons ...Reason) (Decision, []Reason) {
	switch {
	case t.Call.Mode == DontAskMode:
		return Deny, append(reasons, Reason{Text: "dontAsk mode refuses what would prompt", Source: t.modeSource(DontAskMode)})
	case t.denyInstead.Set():
		return Deny, append(reasons, Reason{Text: "denyInsteadOfPrompting refuses what would prompt", Source: t.denyInstead})
	}
	return Ask, slices.Clip(reasons)
}
