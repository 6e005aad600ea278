package reach

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/decision"
	"sandline/policy/internal/example"
	"sandline/policy/internal/grant"
	"sandline/policy/message"
)

// finder collects the attempts made for one question.
type finder struct {
	settings  *config.Settings
	engine    *decide.Engine
	action    Action
	mode      string
	sandboxOn bool
	inside    bool
	first     bool
	answer    *Answer

	verdicts       verdicts
	tried, unknown []Route
	// open holds the kinds of which a route needs no approval, and no skill.
	open map[Kind]bool
	// retryLimit is the widest that any retry can get, and retrySettled is set once one has got there.
	retryLimit     decision.Decision
	retryLimitedBy decide.Reason
	retrySettled   bool
	// bestInside is the furthest that any sandboxed command has got.
	bestInside decision.Decision
}

// kinds lists those that every answer has a route of.
func (f *finder) kinds() []Kind {
	tool := FileTool
	if f.action == Connect {
		tool = WebFetch
	}
	if f.inside {
		return []Kind{tool, Sandboxed}
	}
	if f.sandboxOn {
		return []Kind{tool, Sandboxed, Retry, Excluded}
	}
	return []Kind{tool, NoSandbox}
}

// furthest keeps the attempts of a kind that got furthest, those that take least first.
func (f *finder) furthest(kind Kind) []Route {
	var best []Route
	for _, route := range f.tried {
		switch {
		case route.Kind != kind:
		case len(best) == 0 || route.Decision.Wider(best[0].Decision):
			best = []Route{route}
		case route.Decision == decision.Allow:
			best = append(best, route)
		}
	}
	slices.SortStableFunc(best, func(x, y Route) int { return compareRoutes(y, x) })
	return distinct(best)
}

// absent explains a kind of route that no call takes.
func (f *finder) absent(kind Kind) Route {
	route := Route{Kind: kind, Decision: decision.Deny, Why: message.New("reach.no-such-command")}
	switch by := f.retryLimitedBy; {
	case kind == Retry && by.Source.Set():
		route.Why, route.Source = message.New("reach.retries-stay", message.Part("setting", grant.Origin{Value: by.Source}.Message())), by.Source
	case kind == Retry && !by.Message.IsZero():
		route.Why = by.Message
	case kind == Excluded && len(f.settings.Effective().Sandbox.Excluded.Items) == 0:
		route.Why = message.New("reach.no-exclusions")
	case kind == Excluded:
		route.Why = message.New("reach.no-exclusion-reaches")
	}
	return route
}

// distinct keeps the first route that each rule decides.
func distinct(routes []Route) []Route {
	type cause struct {
		source config.Value
		via    *config.Extension
	}
	seen := map[cause]bool{}
	return slices.DeleteFunc(routes, func(r Route) bool {
		repeated := seen[cause{r.Source, r.Via}]
		seen[cause{r.Source, r.Via}] = true
		return repeated
	})
}

// routeOf describes a call by the engine's verdict and the hooks, without the sandbox.
func (f *finder) routeOf(kind Kind, at subject, call decide.Call, verdict decide.Verdict) Route {
	route := Route{Kind: kind, Decision: verdict.Decision, Subject: at.String(), Call: call, Verdict: verdict}
	if len(verdict.Because) > 0 {
		route.Why, route.Source = verdict.Because[0].Message, verdict.Because[0].Source
	}
	if hook := f.approver(call, verdict); hook != nil {
		route.Decision, route.Source, route.Approver = decision.Allow, hook.Value, hook
		route.Why = message.New("reach.hook-approves", message.Text("event", hook.Event))
	}
	return route
}

// toolCalls are the calls of Claude Code's own tools that would do the action.
func (f *finder) toolCalls(at subject) []decide.Call {
	call := func(tool string, input map[string]any) decide.Call {
		return decide.Call{Tool: tool, Input: input, Mode: f.mode}
	}
	switch f.action {
	case Read:
		return []decide.Call{
			example.In(f.mode, example.Read(at.path)),
			call("Grep", map[string]any{"pattern": ".", "path": at.path, "output_mode": "content"}),
		}
	case Write:
		return []decide.Call{
			example.In(f.mode, example.Write(at.path)),
			call("Edit", map[string]any{"file_path": at.path, "old_string": "old", "new_string": "new"}),
		}
	}
	return []decide.Call{example.In(f.mode, example.Fetch(at.host, at.port))}
}

func (f *finder) tryTools(at subject) {
	for _, call := range f.toolCalls(at) {
		route := f.routeOf(f.kinds()[0], at, call, f.engine.Decide(call))
		if f.inside && !route.Decision.Refused() {
			route = confine(route, f.toolVerdict(at))
		}
		f.add(route)
	}
}

func (f *finder) add(route Route) {
	if f.tried = append(f.tried, route); route.Decision == decision.Allow {
		f.open[route.Kind] = true
	}
}
