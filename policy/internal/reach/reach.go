// Package reach finds every route by which the agent could read or write a path, or connect to a host.
//
// It proposes concrete calls and lets the decision engine judge each, so a route is never called
// open without a witness that explain agrees with.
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

// Action is what the agent would do to the target.
type Action string

const (
	Read    Action = "read"
	Write   Action = "write"
	Connect Action = "connect"
)

// Verb is the action as it stands before its target in a sentence.
func (a Action) Verb() string {
	if a == Connect {
		return "connect to"
	}
	return string(a)
}

// Question asks for the routes to a target.
type Question struct {
	Action Action
	// Target is a path, which may start with "~/" or be relative to the start folder, or a host.
	Target string
	// Mode is the permission mode; empty means the one that the settings choose.
	Mode string
}

// Kind is a way for the agent to act.
type Kind string

const (
	FileTool  Kind = "file-tool"
	WebFetch  Kind = "web-fetch"
	Sandboxed Kind = "sandboxed-command"
	Retry     Kind = "unsandboxed-retry"
	Excluded  Kind = "excluded-command"
	NoSandbox Kind = "no-sandbox"
)

// Message names the kind in a sentence.
func (k Kind) Message() message.Message { return message.Keyed("routes", string(k)) }

// Phrase is Message in English.
func (k Kind) Phrase() string { return k.Message().String() }

// Status names a decision as the status of a route: "open", "classifier", "prompts" or "blocked".
func Status(d decision.Decision) string {
	return [...]string{"blocked", "prompts", "classifier", "open"}[d.Width()]
}

// Route is one way to the target.
type Route struct {
	Kind     Kind
	Decision decision.Decision
	// Subject is the very file, or host and port, that the witness goes for.
	Subject string
	// Why names the deciding rule, and Source is where it stands, unless it is a default.
	Why    message.Message
	Source config.Value
	// Call is the witness, and Verdict the engine's answer to it. A sandbox may stop a call that
	// the engine allows. Both are zero where settings leave no such call to make.
	Call    decide.Call
	Verdict decide.Verdict
}

// Answer holds the routes to a target.
type Answer struct {
	// Target is the absolute path, or the host, that the question was taken to mean.
	Target string
	Folder bool
	Mode   string
	// Routes has every kind that applies, and an open kind once for each rule that opens it.
	Routes []Route
	// Unknown are commands that run unasked with nothing in their way, of programs we know nothing about.
	Unknown []Route

	action Action
}

// Unprompted lists the routes that need no person's approval.
func (a *Answer) Unprompted() []Route {
	return slices.DeleteFunc(slices.Clone(a.Routes), func(r Route) bool { return !r.Decision.Unattended() })
}

// Widest gives the first of the routes that go furthest.
func (a *Answer) Widest() Route {
	return slices.MaxFunc(a.Routes, func(x, y Route) int { return decision.Compare(x.Decision, y.Decision) })
}

// Ask answers a question. It fails only if the target cannot be understood.
func Ask(s *config.Settings, q Question) (*Answer, error) {
	engine := decide.For(s)
	f := &finder{settings: s, engine: engine, action: q.Action, mode: engine.Mode(q.Mode), verdicts: map[verdictKey]decide.Verdict{}}
	f.sandboxOn = engine.SandboxOn()
	answer, subjects, err := f.understand(q.Target)
	if err != nil {
		return nil, err
	}
	f.retryLimit, f.retryLimitedBy = engine.RetryLimit()
	// Trying every rule once for each way that subjects are treated keeps the work linear in the rules.
	done := map[[3]decision.Decision]bool{}
	for _, at := range subjects {
		decisions := f.treatmentOf(at).decisions
		f.tryTools(at)
		f.tryCommands(at, !done[decisions])
		done[decisions] = true
	}
	answer.action, answer.Mode, answer.Unknown = f.action, f.mode, distinct(f.unknown)
	for _, kind := range f.kinds() {
		answer.Routes = append(answer.Routes, f.conclude(kind)...)
	}
	return answer, nil
}

// finder collects the attempts made for one question.
type finder struct {
	settings  *config.Settings
	engine    *decide.Engine
	action    Action
	mode      string
	sandboxOn bool

	verdicts       map[verdictKey]decide.Verdict
	tried, unknown []Route
	// retryLimit is the widest that any retry can get, and retrySettled is set once one has got there.
	retryLimit     decision.Decision
	retryLimitedBy decide.Reason
	retrySettled   bool
	// bestInside is the furthest that any sandboxed command has got.
	bestInside decision.Decision
}

func (f *finder) kinds() []Kind {
	tool := FileTool
	if f.action == Connect {
		tool = WebFetch
	}
	if f.sandboxOn {
		return []Kind{tool, Sandboxed, Retry, Excluded}
	}
	return []Kind{tool, NoSandbox}
}

// conclude keeps the attempts of a kind that got furthest.
func (f *finder) conclude(kind Kind) []Route {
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
	if len(best) == 0 {
		return []Route{f.absent(kind)}
	}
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
	case kind == Excluded && len(f.settings.List("sandbox.excludedCommands")) == 0:
		route.Why = message.New("reach.no-exclusions")
	case kind == Excluded:
		route.Why = message.New("reach.no-exclusion-reaches")
	}
	return route
}

// distinct keeps the first route that each rule decides.
func distinct(routes []Route) []Route {
	seen := map[config.Value]bool{}
	return slices.DeleteFunc(routes, func(r Route) bool {
		repeated := seen[r.Source]
		seen[r.Source] = true
		return repeated
	})
}

// routeOf describes a call by the engine's verdict alone.
func (f *finder) routeOf(kind Kind, at subject, call decide.Call, verdict decide.Verdict) Route {
	route := Route{Kind: kind, Decision: verdict.Decision, Subject: at.String(), Call: call, Verdict: verdict}
	if len(verdict.Because) > 0 {
		route.Why, route.Source = verdict.Because[0].Message, verdict.Because[0].Source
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
		f.tried = append(f.tried, f.routeOf(f.kinds()[0], at, call, f.engine.Decide(call)))
	}
}

// sandboxVerdict says what Claude Code's sandbox makes of the action.
func (f *finder) sandboxVerdict(at subject) grant.Verdict {
	access := grant.Of(f.settings)
	switch f.action {
	case Read:
		return access.Files().Read(at.path)
	case Write:
		return access.Files().Write(at.path)
	}
	return access.Hosts().Connect(at.host, at.port, f.mode)
}
