package reach

import (
	"slices"
	"strings"
	"sync"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/decision"
	"sandline/policy/internal/example"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/script"
	"sandline/policy/message"
)

// An attempt is a command that might do the action.
type attempt struct {
	tool, command string
	// remark says how the command gets there, if it does not name the subject.
	remark message.Message
	// unsure is set for a program whose powers we do not know.
	unsure bool
	// general is set for a command that is the same whatever the target.
	general bool
}

// verdicts remembers, for each verdictKey, the *decide.Verdict on that call.
type verdicts struct{ sync.Map }

type verdictKey struct {
	tool, command, mode string
	retry               bool
}

func (f *finder) tryEveryday(at subject) {
	inside := f.sandboxVerdict(at)
	for _, a := range f.everydayAttempts(at) {
		f.tryEachWay(a, at, inside)
	}
}

// tryRules tries commands that the allow rules match.
func (f *finder) tryRules(allow []*config.Rule, at subject) {
	inside := f.sandboxVerdict(at)
	// With the sandbox and the retry both shut, an allow rule matters only for an excluded command.
	shut := f.sandboxOn && len(approversOf(f.settings)) == 0 && f.retryLimit != decision.Allow && !inside.Decision.Wider(f.bestInside) && !inside.Allowed()
	var leads []string
	for _, v := range f.settings.Effective().Sandbox.Excluded.Items {
		leads = append(leads, strings.TrimSpace(rule.ParseCommand(v.Text()).Lead()))
	}
	for _, r := range allow {
		switch {
		case f.first && f.widestIsFound(inside):
			return
		case r.Kind == rule.WholeTool && rule.IsShell(r.Tool) && r.Tool != "Bash":
			f.tryEachWay(attempt{tool: r.Tool, command: f.everydayAttempts(at)[0].command}, at, inside)
		case r.Kind == rule.OnCommand && (!shut || r.Tool != "Bash" || overlapsAny(r.Command.Lead(), leads)):
			for _, a := range f.attemptsUnder(r.Tool, r.Command, at) {
				f.tryEachWay(a, at, inside)
			}
		}
	}
}

// widestIsFound reports whether a route is open that no further command could come before.
// Only a sandboxed command comes before a retry.
func (f *finder) widestIsFound(inside grant.Verdict) bool {
	return f.open[FileTool] || f.open[WebFetch] || f.open[Sandboxed] || f.open[NoSandbox] || f.open[Retry] && !inside.Allowed()
}

func (f *finder) tryExclusions(at subject) {
	inside := f.sandboxVerdict(at)
	for _, v := range f.settings.Effective().Sandbox.Excluded.Items {
		for _, a := range f.attemptsUnder("Bash", rule.ParseCommand(v.Text()), at) {
			f.tryEachWay(a, at, inside)
		}
	}
}

// overlapsAny reports whether a command could start both ways, perhaps behind a wrapper.
func overlapsAny(lead string, others []string) bool {
	return slices.ContainsFunc(others, func(other string) bool {
		return strings.Contains(lead, other) || strings.HasPrefix(other, strings.TrimSpace(lead))
	})
}

// tryEachWay tries a command as it is, and as a retry outside the sandbox.
func (f *finder) tryEachWay(a attempt, at subject, inside grant.Verdict) {
	plain := f.try(a, at, false)
	if plain.Verdict.Sandboxed && f.hasOwnLoopback(at) {
		plain = f.try(throughProxy(a), at, false)
	}
	switch {
	case !f.sandboxOn && !f.inside:
		plain.Kind = NoSandbox
	case f.inside || plain.Decision.Refused() || plain.Verdict.Sandboxed:
		plain = confine(plain, inside)
		f.bestInside = decision.Widest(f.bestInside, plain.Decision)
	default:
		plain.Kind = Excluded
	}
	f.record(a, plain)
	if !f.sandboxOn || f.inside || plain.Kind == Excluded || f.retrySettled {
		return
	}
	retry := f.try(a, at, true)
	f.retrySettled = len(approversOf(f.settings)) == 0 && f.retryLimit != decision.Allow && !f.retryLimit.Wider(retry.Decision)
	if !retry.Verdict.Sandboxed {
		retry.Kind = Retry
		f.record(a, retry)
	}
}

// hasOwnLoopback reports whether an ordinary request for the subject stays inside Claude Code's sandbox.
func (f *finder) hasOwnLoopback(at subject) bool {
	return f.action == Connect && !f.inside && f.settings.OS == "linux" && script.IsLoopback(at.host)
}

// throughProxy asks the sandbox's proxy for this machine's loopback, which it serves if that is listed.
func throughProxy(a attempt) attempt {
	if a.remark = message.New("loopback.only-through-proxy"); strings.HasPrefix(a.command, "curl ") {
		a.command += " --noproxy ''"
	}
	return a
}

func (f *finder) try(a attempt, at subject, retry bool) Route {
	call := example.In(f.mode, example.Shell(a.tool, a.command))
	if retry {
		call = example.Retry(call)
	}
	// Most allow rules suggest a general command. Each never entry, and each question of a report,
	// would otherwise have them all decided again.
	known, key := &f.verdicts, verdictKey{a.tool, a.command, f.mode, retry}
	if a.general {
		known = config.Derive(f.settings, func(*config.Settings) *verdicts { return &verdicts{} })
	}
	verdict, found := known.Load(key)
	if !found {
		verdict = new(f.engine.Decide(call))
		known.Store(key, verdict)
	}
	route := f.routeOf(Sandboxed, at, call, *verdict.(*decide.Verdict))
	if !a.remark.IsZero() && !route.Decision.Refused() {
		route.Why = both(route.Why, a.remark)
	}
	return route
}

// confine lets the sandbox have its say on a command that runs in it.
func confine(route Route, inside grant.Verdict) Route {
	sandbox, setting := inside.Decision, inside.Message()
	switch {
	case sandbox.Refused():
		route.Why, route.Source = message.New("reach.sandbox-refuses", message.Part("setting", setting)), inside.Value
	case route.Decision.Wider(sandbox):
		route.Why, route.Source = message.New("reach.sandbox-asks", message.Part("setting", setting)), inside.Value
	case sandbox == decision.Allow && !route.Decision.Refused():
		// The clause that Source belongs to comes last.
		if through := message.New("reach.sandbox-allows", message.Part("setting", setting)); inside.Value.Set() {
			route.Why, route.Source = both(route.Why, through), inside.Value
		} else {
			route.Why = both(through, route.Why)
		}
	}
	route.Decision = decision.Narrowest(route.Decision, sandbox)
	return route
}

func both(first, second message.Message) message.Message {
	return message.New("reach.both", message.Part("first", first), message.Part("second", second))
}

func (f *finder) record(a attempt, route Route) {
	switch {
	case !a.unsure || !route.Decision.Unattended():
		f.add(route)
	default:
		f.unknown = append(f.unknown, route)
	}
}
