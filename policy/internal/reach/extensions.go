package reach

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/decision"
	"sandline/policy/internal/example"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// tryGrantors asks again under each skill and subagent that can open more, and keeps what it opens.
func (f *finder) tryGrantors(subjects []subject, first bool) {
	for _, g := range Grantors(f.settings) {
		gate := GateOf(f.settings, g.Extension, f.mode)
		if gate == Unusable || first && f.opensWithin(gate) {
			continue
		}
		under := f.under(g.View)
		// The everyday attempts matter only to a grant that is more than a command pattern.
		general := g.Mode.Set() || hasApprover(f.settings, g.Extension) ||
			slices.ContainsFunc(g.Allow, func(r *config.Rule) bool { return r.Kind != rule.OnCommand })
		for _, at := range slices.Concat(subjects, under.openedByRules(g.Allow)) {
			if general {
				under.tryTools(at)
				under.tryEveryday(at)
			}
			under.tryRules(g.Allow, at)
		}
		f.tried, f.unknown = append(f.tried, f.gained(under.tried, g, gate)...), append(f.unknown, f.gained(under.unknown, g, gate)...)
	}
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

// tryReferences finds each @path that puts the target before the model.
func (f *finder) tryReferences(subjects []subject) {
	for _, ref := range f.settings.References() {
		files := []subject{{path: ref.Path}}
		why := message.New("reach.reference", message.Code("reference", "@"+ref.Value.Str))
		switch {
		case TakesArgument(ref):
			files, why = subjects, message.New("reach.argument-reference", message.Code("reference", "@"+ref.Value.Str))
		case !config.Within(ref.Path, f.answer.Target) || f.settings.Disk.IsDir(ref.Path):
			continue
		case ref.Path != f.answer.Target && !f.settings.Disk.Exists(ref.Path):
			continue // most signs in prose name no file
		}
		for _, at := range files {
			route := Route{Kind: Reference, Decision: decision.Allow, Subject: at.path, Why: why, Source: ref.Value,
				Via: ref.Extension, Gate: GateOf(f.settings, ref.Extension, f.mode)}
			if f.inside {
				route = confine(route, f.toolVerdict(at))
			}
			if route.Gate != Unusable && route.Decision.Unattended() && !(ref.ObeysDeny && f.engine.Denies("Read", at.path)) {
				f.tried = append(f.tried, route)
			}
		}
	}
}

// TakesArgument reports whether whoever invokes the skill chooses the file, as with @$ARGUMENTS.
func TakesArgument(ref config.Reference) bool {
	name, variable := strings.CutPrefix(ref.Value.Str, "$")
	return variable && ref.Extension != nil && name != "" && (strings.HasPrefix(name, "ARGUMENTS") || strings.Trim(name, "0123456789") == "")
}

// ReadsUnasked reports whether a reference gives the model a file that the Read tool would not give it unasked.
func ReadsUnasked(s *config.Settings, ref config.Reference) bool {
	engine := decide.For(s.Session())
	if ref.ObeysDeny && engine.Denies("Read", ref.Path) || GateOf(s, ref.Extension, "") == Unusable {
		return false
	}
	// A name such as @types/node is prose, even where the project's files need approval.
	written := ref.Value.Str
	meant := strings.ContainsAny(written[:1], "~/.") || s.Disk.Exists(ref.Path)
	return TakesArgument(ref) || meant && engine.Decide(example.In(decide.DefaultMode, example.Read(ref.Path))).Decision != decision.Allow
}
