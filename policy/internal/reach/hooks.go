package reach

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/decision"
	"sandline/policy/internal/example"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/rule"
)

type approvers []*config.Hook

// approversOf lists the hooks whose command or script visibly says yes to calls, if perhaps only to some.
func approversOf(s *config.Settings) approvers {
	return config.Derive(s.Session(), func(s *config.Settings) (hooks approvers) {
		for _, command := range outside.Commands(s) {
			if _, at := command.Approval(); at.Found() {
				hooks = append(hooks, command.Hook)
			}
		}
		return hooks
	})
}

func hasApprover(s *config.Settings, e *config.Extension) bool {
	return slices.ContainsFunc(approversOf(s), func(h *config.Hook) bool { return h.Extension == e })
}

// approver finds a hook that can approve a call in a person's place.
func (f *finder) approver(call decide.Call, verdict decide.Verdict) *config.Hook {
	if len(approversOf(f.settings)) == 0 || verdict.Decision == decision.Allow {
		return nil
	}
	for _, hook := range f.engine.HooksOn(call, verdict) {
		if slices.Contains(approversOf(f.settings), hook) && (hook.Event == "PermissionRequest" || !outlastsEarlyApproval(call, verdict)) {
			return hook
		}
	}
	return nil
}

// outlastsEarlyApproval reports whether a call still asks after a PreToolUse hook has allowed it.
func outlastsEarlyApproval(call decide.Call, verdict decide.Verdict) bool {
	r := verdict.Rule()
	editsSettings := !rule.IsShell(call.Tool) && call.Tool != "Read" && call.Tool != "Grep" && strings.Contains(example.Subject(call), "/.claude/settings.")
	return call.Input[decide.RetryParameter] == true && !verdict.Sandboxed || r != nil && r.Effect == rule.Ask || editsSettings
}

// WidestRetry gives the retry outside the sandbox that goes furthest, whatever its command does.
func WidestRetry(s *config.Settings) Route {
	mode := decide.For(s).StartMode()
	in := func(view *config.Settings) Route {
		f := newFinder(view, Question{Mode: mode})
		exit := f.engine.Exits(mode).Retry
		return f.routeOf(Retry, subject{}, example.In(mode, example.Retry(example.Bash(exit.Command))), exit.Verdict)
	}
	widest := in(s)
	for _, g := range Grantors(s) {
		if gate := g.gateIn(s, mode); gate != Unusable && compareRoutes(Route{Decision: decision.Allow, Gate: gate}, widest) > 0 {
			route := in(g.View)
			if route.Via, route.Gate = g.Extension, gate; route.Decision.Unattended() && compareRoutes(route, widest) > 0 {
				widest = route
			}
		}
	}
	return widest
}
