package reach

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decision"
	"sandline/policy/internal/rule"
)

// tryGrantors asks again under each skill and subagent that can open more, and keeps what it opens.
func (f *finder) tryGrantors(subjects []subject) {
	for _, g := range Grantors(f.settings) {
		gate := g.gateIn(f.settings, f.mode)
		if gate == Unusable || f.first && f.opensWithin(gate) {
			continue
		}
		under := f.under(g.View)
		general := g.Mode.Set() || hasApprover(f.settings, g.Extension)
		tools := general || slices.ContainsFunc(g.Allow, func(r *config.Rule) bool { return r.Kind != rule.OnCommand })
		everyday := general || slices.ContainsFunc(g.Allow, opensOtherCommands)
		for _, at := range slices.Concat(subjects, under.openedByRules(g.Allow)) {
			if tools {
				under.tryTools(at)
			}
			if everyday {
				under.tryEveryday(at)
			}
			under.tryRules(g.Allow, at)
		}
		f.tried, f.unknown = append(f.tried, f.gained(under.tried, g, gate)...), append(f.unknown, f.gained(under.unknown, g, gate)...)
	}
}

// opensOtherCommands is false for a command pattern, whose own commands tryRules makes up, and for
// the whole of a tool other than Bash, as in "allowed-tools: Read, Grep".
func opensOtherCommands(r *config.Rule) bool {
	return r.Kind != rule.OnCommand && (r.Kind != rule.WholeTool || r.MatchesTool("Bash"))
}

// under gives a finder for the same question in another view.
func (f *finder) under(view *config.Settings) *finder {
	other := newFinder(view, Question{Action: f.action, Mode: f.mode, Inside: f.inside})
	other.answer, other.mode = f.answer, f.mode // the engine puts a subagent's own mode in its place
	return other
}

// opensWithin reports whether a route is open already that takes no more than the gate.
func (f *finder) opensWithin(gate Gate) bool {
	return slices.ContainsFunc(f.tried, func(r Route) bool { return r.Decision == decision.Allow && r.Gate <= gate })
}

// gained keeps the routes that need no approval only because of the grantor.
func (f *finder) gained(routes []Route, g Grantor, gate Gate) []Route {
	routes = slices.DeleteFunc(routes, func(r Route) bool {
		if r.Approver != nil {
			return !r.Decision.Unattended() || r.Approver.Extension != g.Extension
		}
		return !r.Decision.Unattended() || !r.Verdict.Decision.Wider(f.engine.Decide(r.Call).Decision)
	})
	for i := range routes {
		routes[i].Via, routes[i].Gate = g.Extension, gate
	}
	return routes
}

// tryInlineCommands finds those that would run, and could do the action.
func (f *finder) tryInlineCommands(subjects []subject) {
	for _, e := range f.settings.Extensions() {
		if len(e.Commands) == 0 {
			continue
		}
		gate, via := InlineGate(f.settings, e, f.mode)
		under := f.under(ViewOf(f.settings, e))
		for _, command := range e.Commands {
			for _, at := range subjects {
				if route, gets := under.inline(command.Str, at); gets && gate != Unusable {
					route.Kind, route.Source, route.Via, route.Gate = Inline, command, via, gate
					f.tried = append(f.tried, route)
				}
			}
		}
	}
}

func (f *finder) inline(command string, at subject) (route Route, gets bool) {
	for _, a := range f.attemptsUnder("Bash", rule.Command{Text: command}, at) {
		route = f.try(attempt{tool: "Bash", command: command, remark: a.remark}, at, false)
		if route.Verdict.Sandboxed || f.inside {
			route = confine(route, f.sandboxVerdict(at))
		}
		// No hook sees an inline command.
		if !a.unsure && route.Decision == decision.Allow && route.Approver == nil {
			return route, true
		}
	}
	return route, false
}
