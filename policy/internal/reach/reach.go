// Package reach finds every route by which the agent could read or write a path, or connect to a host.
//
// It proposes concrete calls and lets the decision engine judge each, so a route is never called
// open without a witness that explain agrees with.
package reach

import (
	"cmp"
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/decision"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// Action is what the agent would do to the target.
type Action string

const (
	Read    Action = "read"
	Write   Action = "write"
	Connect Action = "connect"
)

// Question asks for the routes to a target.
type Question struct {
	Action Action
	// Target is a path, which may start with "~/" or be relative to the start folder, or a host.
	Target string
	// Mode is the permission mode; empty means the one that a session starts in.
	Mode string
	// Inside asks about a session under "sandline claude".
	Inside bool
	// First is set if only the widest route matters, which spares trying most rules and skills.
	// The other routes, and Unknown, may then be incomplete.
	First bool
	// SessionOnly leaves out what skills, commands and subagents allow.
	SessionOnly bool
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
	Inline    Kind = "inline-command"
	Reference Kind = "file-reference"
	// Confined is a hook, helper or server in sandline's sandbox.
	Confined Kind = "confined-program"
)

// Message names the kind in a sentence.
func (k Kind) Message() message.Message { return message.Keyed("routes", string(k)) }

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
	// Via is the skill, command or subagent that must be active, and Gate what that takes.
	Via  *config.Extension
	Gate Gate
	// Approver is the hook that can say yes to a call which the engine leaves to a person.
	Approver *config.Hook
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

	question Question
	subjects []subject
	finder   *finder
}

// Unprompted lists the routes on which nobody is asked about the call itself, whatever their Gate.
func (a *Answer) Unprompted() []Route {
	return slices.DeleteFunc(slices.Clone(a.Routes), func(r Route) bool { return !r.Decision.Unattended() })
}

// Widest gives the first of the routes that go furthest.
func (a *Answer) Widest() Route {
	return slices.MaxFunc(a.Routes, compareRoutes)
}

// compareRoutes is positive if x goes further than y, or as far and takes less.
func compareRoutes(x, y Route) int {
	return cmp.Or(decision.Compare(x.Decision, y.Decision), cmp.Compare(y.Gate, x.Gate))
}

// Ask answers a question. It fails only if the target cannot be understood.
func Ask(s *config.Settings, q Question) (*Answer, error) {
	f := newFinder(s, q)
	answer, subjects, err := f.understand(q.Target)
	if err != nil {
		return nil, err
	}
	answer.question, answer.subjects, answer.finder, f.answer = q, subjects, f, answer
	// Trying every rule once for each way that subjects are treated keeps the work linear in the rules.
	done := map[[3]decision.Decision]bool{}
	for _, at := range subjects {
		decisions := f.treatmentOf(at).decisions
		f.tryTools(at)
		f.tryEveryday(at)
		if !done[decisions] {
			f.tryRules(s.Rules(rule.Allow), at)
			f.tryExclusions(at)
		}
		done[decisions] = true
	}
	if !q.SessionOnly {
		f.tryGrantors(subjects)
	}
	if !q.SessionOnly && (!q.First || !f.opensWithin(NoPrompt)) {
		f.tryInlineCommands(subjects)
		f.tryConfined(subjects)
		if f.action == Read {
			f.tryReferences()
		}
	}
	answer.Mode, answer.Unknown = f.mode, distinct(f.unknown)
	for _, kind := range f.kinds() {
		routes := f.furthest(kind)
		if len(routes) == 0 {
			routes = []Route{f.absent(kind)}
		}
		answer.Routes = append(answer.Routes, routes...)
	}
	answer.Routes = slices.Concat(answer.Routes, f.furthest(Inline), f.furthest(Reference), f.furthest(Confined))
	return answer, nil
}

func newFinder(s *config.Settings, q Question) *finder {
	engine := decide.For(s)
	f := &finder{settings: s, engine: engine, action: q.Action, mode: engine.Mode(cmp.Or(q.Mode, engine.StartMode())), inside: q.Inside, first: q.First, open: map[Kind]bool{}}
	f.sandboxOn = engine.SandboxOn()
	f.retryLimit, f.retryLimitedBy = engine.RetryLimit()
	return f
}
