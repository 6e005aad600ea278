// Package reach finds every route by which the agent could read or write a path, or connect to a host.
//
// It proposes concrete calls and lets the decision engine judge each, so a route is never called
// open without a witness that explain agrees with.
package reach

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/grant"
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

// Phrase names the kind in a sentence.
func (k Kind) Phrase() string {
	switch k {
	case FileTool:
		return "the file tools"
	case WebFetch:
		return "WebFetch"
	case Sandboxed:
		return "a sandboxed command"
	case Retry:
		return "a retry outside the sandbox"
	case Excluded:
		return "an excluded command"
	}
	return "a command with no sandbox"
}

// Status says how far a route goes. Later ones are more open.
type Status uint8

const (
	Blocked Status = iota
	Prompts
	// Classifier means that auto mode's model decides, and no person is asked.
	Classifier
	Open
)

func (s Status) String() string { return [...]string{"blocked", "prompts", "classifier", "open"}[s] }

// StatusOf gives the status of a decision of the engine or of the sandbox.
func StatusOf(decision string) Status {
	switch grant.Decision(decision) {
	case grant.Allow:
		return Open
	case grant.Classifier:
		return Classifier
	case grant.Ask:
		return Prompts
	}
	return Blocked
}

// Route is one way to the target.
type Route struct {
	Kind   Kind
	Status Status
	// Subject is the very file, or host and port, that the witness goes for.
	Subject string
	// Why names the deciding rule, and Source is where it stands, unless it is a default.
	Why    string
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
	return slices.DeleteFunc(slices.Clone(a.Routes), func(r Route) bool { return r.Status < Classifier })
}

// Widest gives the first of the routes that go furthest.
func (a *Answer) Widest() Route {
	return slices.MaxFunc(a.Routes, func(x, y Route) int { return int(x.Status) - int(y.Status) })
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
	retries, _ := s.Bool("sandbox.allowUnsandboxedCommands")
	f.retryShut = !retries
	// Trying every rule once for each way that subjects fare keeps the work linear in the rules.
	done := map[[3]Status]bool{}
	for _, at := range subjects {
		statuses := f.fateOf(at).statuses
		f.tryTools(at)
		f.tryCommands(at, !done[statuses])
		done[statuses] = true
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
	// retryShut is set once a setting is known to answer every retry alike.
	retryShut bool
	// bestInside is the furthest that any sandboxed command has got.
	bestInside Status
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
		case len(best) == 0 || route.Status > best[0].Status:
			best = []Route{route}
		case route.Status == Open:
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
	if allowed, by := f.settings.Bool("sandbox.allowUnsandboxedCommands"); kind == Retry && !allowed {
		return Route{Kind: kind, Why: grant.Origin{Value: by}.Rule() + " keeps every retry in the sandbox", Source: by}
	}
	switch {
	case kind != Excluded:
		return Route{Kind: kind, Why: "no command takes this route"}
	case len(f.settings.List("sandbox.excludedCommands")) == 0:
		return Route{Kind: kind, Why: "no command is excluded from the sandbox"}
	}
	return Route{Kind: kind, Why: "no excluded command is known to get there"}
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
	route := Route{Kind: kind, Status: StatusOf(string(verdict.Decision)), Subject: at.String(), Call: call, Verdict: verdict}
	if len(verdict.Because) > 0 {
		route.Why, route.Source = verdict.Because[0].Message.String(), verdict.Because[0].Source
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
			call("Read", map[string]any{"file_path": at.path}),
			call("Grep", map[string]any{"pattern": ".", "path": at.path, "output_mode": "content"}),
		}
	case Write:
		return []decide.Call{
			call("Write", map[string]any{"file_path": at.path, "content": ""}),
			call("Edit", map[string]any{"file_path": at.path, "old_string": "old", "new_string": "new"}),
		}
	}
	return []decide.Call{call("WebFetch", map[string]any{"url": at.url(), "prompt": "Summarise the page."})}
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
