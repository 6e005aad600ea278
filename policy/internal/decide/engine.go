package decide

import (
	"cmp"
	"slices"
	"strconv"
	"sync"

	"sandline/policy/internal/config"
	"sandline/policy/internal/release"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// Engine decides calls under one view of the settings. It is safe for concurrent use.
type Engine struct {
	settings *config.Settings
	rules    [rule.Deny + 1]ruleIndex
	switches
	exclusions  func() *commandIndex[config.Value]
	workingDirs func() []workingDir
	mainAgent   func() *config.Extension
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
	e.mainAgent = sync.OnceValue(func() *config.Extension {
		agent, _ := s.MainAgent()
		return agent
	})
	return e
}

// Bash decides a command, or its retry outside the sandbox.
func (e *Engine) Bash(command, mode string, unsandboxed bool) Verdict {
	input := map[string]any{"command": command}
	if unsandboxed {
		input[RetryParameter] = true
	}
	return e.Decide(Call{Tool: "Bash", Input: input, Mode: mode})
}

// Decide says what Claude Code would do with the call.
func (e *Engine) Decide(call Call) Verdict {
	mode, modeReason := e.chooseMode(call.Mode)
	if why, refuses := e.cannotStart(mode); refuses {
		return Verdict{Decision: RefuseToStart, Mode: mode, Because: []Reason{why}}
	}
	if call.Via != (Via{}) {
		return e.decideVia(call)
	}
	call.Tool, call.Mode, call.Dir = rule.CurrentName(call.Tool), mode, cmp.Or(call.Dir, e.settings.Dir)
	t := &toolCall{Engine: e, Call: call}
	var v Verdict
	switch why, missing := e.missingTool(call.Tool); {
	case missing:
		v.Decision, v.Because = Deny, []Reason{why}
	case call.Tool == "Bash" || call.Tool == "Monitor":
		v = t.bash()
	default:
		v.Decision, v.Because = t.conclude(t.otherTool())
	}
	if v.Mode = mode; !modeReason.Message.IsZero() {
		v.Because = append(v.Because, modeReason)
	}
	return v
}

// toolCall holds what is known while one call is decided.
type toolCall struct {
	*Engine
	Call
	// leavesSandbox is set for a retry that really runs outside the sandbox.
	leavesSandbox bool
	// autoAllows is set where the sandbox may approve a command.
	autoAllows bool
	// compound is set for a line that is more than one simple command.
	compound bool
	// reachesOutside is set for a file tool's call outside the working directories.
	reachesOutside bool
}

// conclude applies the rules for the whole tool, and the mode, to what the tool's own checks found.
func (t *toolCall) conclude(o outcome) (Decision, []Reason) {
	if r := t.generalRule(rule.Deny); r != nil {
		return Deny, []Reason{byRule(r).Reason}
	}
	if o.level == denied {
		return Deny, []Reason{o.Reason}
	}
	if r := t.generalRule(rule.Ask); r != nil && !t.beatsAsk(o, r) {
		return t.prompt(byRule(r).Reason)
	}
	switch {
	case o.level >= needsAutoAllow:
		return t.prompt(o.Reason)
	case o.level == allowedByRule, o.level == allowedWithoutRule && !t.leavesSandbox:
		return Allow, []Reason{o.Reason}
	case t.Call.Mode == BypassMode && t.leavesSandbox && t.blockReads.Set():
		return t.prompt(Reason{Message: message.New("decide.retry-unblocked"), Source: t.blockReads})
	case t.Call.Mode == BypassMode:
		return Allow, []Reason{{Message: message.New("decide.bypass"), Source: t.modeSource(BypassMode)}}
	case t.leavesSandbox && !t.toolRuleApprovesRetry(o):
		return t.review(o.Reason, Reason{Message: message.New("decide.retry-needs-scoped-rule")})
	}
	if r := t.generalRule(rule.Allow); r != nil && o.level < needsBypass {
		return Allow, []Reason{byRule(r).Reason}
	}
	return t.review(o.Reason)
}

// beatsAsk applies webFetchAllowRulesSkipAsk, under which a managed rule for a site beats a managed
// ask rule for every site.
func (t *toolCall) beatsAsk(o outcome, ask *config.Rule) bool {
	return t.Tool == "WebFetch" && o.level == allowedByRule && o.Source.File.Scope == config.Managed &&
		ask.Source.File.Scope == config.Managed && t.settings.Effective().Permissions.FetchAllowBeatsAsk.On
}

// generalRule finds a rule for the whole tool, or for one of the call's parameters.
func (t *toolCall) generalRule(effect rule.Effect) *config.Rule {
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
	case effect == rule.Allow && (t.ignoredInAutoMode(r) || t.reachesOutside && r.Content == "*" && t.has(release.StarStopsAtWorkingDirs)):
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
func (t *toolCall) review(reasons ...Reason) (Decision, []Reason) {
	switch {
	case t.Call.Mode == AutoMode:
		return Classifier, append(reasons, Reason{Message: message.New("decide.auto-mode"), Source: t.modeSource(AutoMode)})
	case t.Call.Mode == PlanMode && rule.IsShell(t.Tool) && t.autoInPlan:
		return Classifier, append(reasons, Reason{Message: message.New("decide.plan-auto")})
	}
	return t.prompt(reasons...)
}

func (t *toolCall) prompt(reasons ...Reason) (Decision, []Reason) {
	switch {
	case t.Call.Mode == DontAskMode:
		return Deny, append(reasons, Reason{Message: message.New("decide.dont-ask"), Source: t.modeSource(DontAskMode), refusesPrompt: true})
	case t.denyInstead.Set() && t.denyInstead == t.settings.Flags.PermissionPrompts:
		return Deny, append(reasons, Reason{Message: message.New("decide.no-prompts"), Source: t.denyInstead, refusesPrompt: true})
	case t.denyInstead.Set():
		return Deny, append(reasons, Reason{Message: message.New("decide.deny-instead"), Source: t.denyInstead, refusesPrompt: true})
	}
	return Ask, slices.Clip(reasons)
}
