package diff

import (
	"fmt"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/reach"
	"sandline/policy/internal/rule"
)

// compareCalls puts the same calls to both engines. A rule can matter in one mode only, as an ask
// rule does in bypassPermissions, so each call is tried in several.
func (c *comparison) compareCalls() {
	modes := []string{"", decide.AcceptEditsMode, decide.BypassMode, decide.AutoMode}
	seen := map[string]bool{}
	for _, call := range c.calls() {
		key := fmt.Sprint(call)
		if seen[key] {
			continue
		}
		seen[key] = true
		told := map[Direction]bool{}
		for _, call.Mode = range modes {
			for _, s := range c.shiftsOf(call) {
				if !told[s.direction] {
					told[s.direction] = true
					c.record(s)
				}
			}
		}
	}
}

// shiftsOf compares where a call runs, and what approval it needs.
func (c *comparison) shiftsOf(call decide.Call) []shift {
	was, is := c.before.engine.Decide(call), c.after.engine.Decide(call)
	from, to := reach.StatusOf(string(was.Decision)), reach.StatusOf(string(is.Decision))
	command := rule.IsShell(call.Tool)
	moved := command && from != reach.Blocked && to != reach.Blocked && was.Sandboxed != is.Sandboxed
	if from == to && !moved {
		return nil
	}
	approval := shift{
		Witness:   Witness{call, is, Outcome{was.Decision, command, was.Sandboxed, ""}, Outcome{is.Decision, command, is.Sandboxed, ""}},
		direction: Narrowed, summary: summarize(call, from, to), weight: 2*int(max(from, to)) + int(max(from, to)-min(from, to)),
		reasonsBefore: c.before.reasons(call, was), reasonsAfter: c.after.reasons(call, is),
	}
	if call.Mode == "" {
		approval.weight += ownModeWeight
	}
	if to > from {
		approval.direction = Widened
	}
	if !moved {
		return []shift{approval}
	}
	move := approval
	move.direction, move.summary = Widened, "A command now runs outside the sandbox"
	if is.Sandboxed {
		move.direction, move.summary = Narrowed, "A command now runs in the sandbox"
	}
	move.reasonsBefore, move.reasonsAfter = c.before.placement(was), c.after.placement(is)
	move.weight += int(min(from, to)) + 2
	// A command that moves inside may come under an approval that was there all along, which widens nothing.
	if first := approval.reasonsAfter[0]; to > from && first.Set() && !c.before.written[identity(first)] {
		return []shift{move, approval}
	}
	return []shift{move}
}

// ownModeWeight puts a witness in the settings' own mode ahead of any in another.
const ownModeWeight = 100

// reasons lists the settings behind a verdict, and then the switches that act without being cited.
func (s side) reasons(call decide.Call, verdict decide.Verdict) []config.Value {
	var reasons []config.Value
	for _, reason := range verdict.Because {
		reasons = append(reasons, reason.Source)
	}
	if rule.IsShell(call.Tool) {
		reasons = append(reasons, s.placement(verdict)...)
	}
	if call.Mode == "" {
		reasons = append(reasons, s.Get("permissions.defaultMode"))
	}
	return append(reasons, s.Get("permissions.disableBypassPermissionsMode"), s.Get("permissions.disableAutoMode"), s.Get("disableAutoMode"))
}

// placement lists the settings that put a command inside the sandbox or outside it.
func (s side) placement(verdict decide.Verdict) []config.Value {
	_, enabled := s.Bool("sandbox.enabled")
	values := []config.Value{enabled}
	for _, reason := range verdict.Because {
		if reason.Source.Set() && reason.Source.Parent.Name() == "excludedCommands" {
			values = append(values, reason.Source)
		}
	}
	return append(values, s.Get("sandbox.allowUnsandboxedCommands"))
}

func summarize(call decide.Call, from, to reach.Status) string {
	what := "A call of " + call.Tool
	if call.Input[decide.RetryParameter] == true {
		what = "A retry outside the sandbox"
	} else if rule.IsShell(call.Tool) {
		what = "A command"
	}
	switch {
	case to == reach.Open:
		return what + " now needs no approval"
	case to == reach.Blocked:
		return what + " is now denied"
	case from == reach.Blocked:
		return what + " is no longer denied"
	case to == reach.Classifier:
		return what + " is now left to auto mode's model"
	}
	return what + " now needs approval"
}
