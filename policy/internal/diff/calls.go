package diff

import (
	"cmp"
	"fmt"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/decision"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// seenCalls holds, as text, the calls that have been compared.
type seenCalls map[string]bool

// compareCalls puts the same calls to both engines. A rule can matter in one mode only, as an ask
// rule does in bypassPermissions, so each call is tried in several.
func (c *comparison) compareCalls(calls []decide.Call, seen seenCalls) {
	modes := []string{"", decide.AcceptEditsMode, decide.BypassMode, decide.AutoMode}
	for _, call := range calls {
		key := fmt.Sprint(call)
		if seen[key] || !couldExist(call.Tool) {
			continue
		}
		seen[key] = true
		told := map[Direction]bool{}
		for _, call.Mode = range modes {
			for _, s := range c.shiftsOf(call) {
				if !told[s.direction] && (c.only == "" || c.only == s.direction) {
					told[s.direction] = true
					c.record(s)
				}
			}
		}
	}
}

// couldExist is false for the tool of a misspelt rule, such as "bash" or "WebFetch:*".
func couldExist(tool string) bool {
	spelled := rule.ToolSpelled(tool)
	return rule.IsMCP(tool) || !strings.Contains(tool, ":") && (spelled == "" || spelled == tool)
}

// compareStartModes covers the mode that no call shows: auto mode, in which a terminal starts when
// no setting chooses another.
func (c *comparison) compareStartModes() {
	asksPerson := func(s side) bool {
		return s.engine.StartMode() != decide.AutoMode && s.engine.StartMode() != decide.BypassMode
	}
	choice := func(s side) item {
		p := &s.Effective().Permissions
		if at := cmp.Or(p.DefaultMode.Value, p.NoAuto.Value); at.Set() {
			return item{subject: subjectOf(at), at: at}
		}
		return item{}
	}
	switch {
	case asksPerson(c.before) && c.after.engine.StartsInAuto():
		if it := choice(c.before); !it.at.Set() || !c.after.broken(it.at.File) {
			c.note(it, meaning{Widened, message.New("startmode.now-auto")}, true)
		}
	case c.before.engine.StartsInAuto() && asksPerson(c.after) && c.after.engine.StartMode() != decide.AcceptEditsMode:
		c.note(choice(c.after), meaning{Narrowed, message.New("startmode.no-longer-auto")}, false)
	}
}

// shiftsOf compares where a call runs, and what approval it needs.
func (c *comparison) shiftsOf(call decide.Call) []shift {
	was, is := c.before.engine.Decide(call), c.after.engine.Decide(call)
	from, to := was.Decision.Width(), is.Decision.Width()
	command := rule.IsShell(call.Tool)
	moved := command && !was.Decision.Refused() && !is.Decision.Refused() && was.Sandboxed != is.Sandboxed
	if from == to && !moved {
		return nil
	}
	// A retry that now stays in the sandbox is the plain call, which is compared too.
	if call.Input[decide.RetryParameter] == true && is.Sandboxed && !moved && to > from {
		return nil
	}
	approval := shift{
		Witness:   Witness{call, is, Outcome{was.Decision, command, was.Sandboxed, ""}, Outcome{is.Decision, command, is.Sandboxed, ""}, c.after.Version()},
		direction: Narrowed, summary: summarize(call, was.Decision, is.Decision), weight: 3*max(from, to) - min(from, to),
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
	move.direction, move.summary = Widened, message.New("diff.moves-out")
	if is.Sandboxed {
		move.direction, move.summary = Narrowed, message.New("diff.moves-in")
	}
	move.reasonsBefore, move.reasonsAfter = c.before.placement(was), c.after.placement(is)
	move.weight += min(from, to) + 2
	// A command that moves inside may come under an approval that was there all along, which widens nothing.
	if first := approval.reasonsAfter[0]; to > from && first.Set() && !c.before.counts[identity(first)] {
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
		reasons = append(reasons, s.modeSource())
	}
	for _, mode := range []string{decide.BypassMode, decide.AutoMode} {
		_, disabledBy := s.engine.CanEnter(mode)
		reasons = append(reasons, disabledBy)
	}
	return reasons
}

func (s side) modeSource() config.Value {
	_, source := s.engine.ChosenMode()
	return source
}

// placement lists the settings that put a command inside the sandbox or outside it.
func (s side) placement(verdict decide.Verdict) []config.Value {
	sandbox := s.Effective().Sandbox
	values := []config.Value{sandbox.Enabled.By}
	for _, reason := range verdict.Because {
		if reason.Source.Set() && reason.Source.Parent.Name() == "excludedCommands" {
			values = append(values, reason.Source)
		}
	}
	return append(values, sandbox.AllowUnsandboxed.By)
}

func summarize(call decide.Call, from, to decision.Decision) message.Message {
	what := message.New("diff.call-of", message.Text("tool", call.Tool))
	if call.Input[decide.RetryParameter] == true {
		what = message.New("diff.retry")
	} else if rule.IsShell(call.Tool) {
		what = message.New("diff.command")
	}
	switch {
	case to == decision.Allow:
		return message.New("diff.now-allowed", message.Part("call", what))
	case to.Refused():
		return message.New("diff.now-denied", message.Part("call", what))
	case from.Refused():
		return message.New("diff.no-longer-denied", message.Part("call", what))
	case to == decision.Classifier:
		return message.New("diff.now-classifier", message.Part("call", what))
	}
	return message.New("diff.now-asks", message.Part("call", what))
}
