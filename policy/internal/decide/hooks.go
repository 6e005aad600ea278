package decide

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
)

// HooksOn lists the hooks that fire for a call, and could change the verdict that it got.
func (e *Engine) HooksOn(call Call, v Verdict) []*config.Hook {
	call.Tool = rule.CurrentName(call.Tool)
	view := e.settings
	if v.Active != nil {
		view = view.Within(v.Active)
	}
	var hooks []*config.Hook
	for _, hook := range view.Hooks() {
		if canChange(hook, v) && hook.ActiveIn(view) && hook.Matches(call.Tool) && e.meetsCondition(hook, call) {
			hooks = append(hooks, hook)
		}
	}
	return hooks
}

// canChange follows from the recordings: no hook lifts a denial, though one can approve in time a
// call that a mode would refuse for want of a prompt. A hook in the background decides nothing.
func canChange(hook *config.Hook, v Verdict) bool {
	if hook.Value.Get("async").Value() == true || hook.Value.Get("asyncRewake").Value() == true {
		return false
	}
	switch hook.Event {
	case "PreToolUse":
		return !v.Decision.Refused() || slices.ContainsFunc(v.Because, func(r Reason) bool { return r.refusesPrompt })
	case "PermissionRequest":
		return v.Decision == Ask
	}
	return false
}

// meetsCondition applies a hook's "if", which is a permission rule.
func (e *Engine) meetsCondition(hook *config.Hook, call Call) bool {
	if hook.If.Text() == "" {
		return true
	}
	r := &config.Rule{Rule: rule.Parse(hook.If.Text(), rule.Deny), Source: hook.If}
	subject := call.text(rule.PrimaryParameter(call.Tool))
	switch {
	case r.Kind == rule.WholeTool:
		return r.MatchesTool(call.Tool)
	case r.Problem == rule.PathOnWrongTool && r.Tool == call.Tool:
		r.Path = rule.ParsePath(r.Content, rule.Deny) // unlike in permissions, Write(...) works here
	case r.Tool != call.Tool || r.Kind == rule.Dead || r.Kind == rule.OnParameter:
		return false
	case r.Kind == rule.OnCommand:
		script := shell.Parse(subject, shell.Place{Home: e.settings.Home})
		return script.Obstructed() || slices.ContainsFunc(script.Commands, func(c shell.Command) bool {
			return slices.ContainsFunc(c.Spellings(), r.Command.Match)
		})
	case r.Kind != rule.OnPath:
		return true
	}
	return pathEntry{r, segments(e.settings.Anchor(r)), r.Path}.covers(segments(e.absolute(e.settings.Dir, subject)), nil)
}
