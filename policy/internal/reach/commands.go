package reach

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/rule"
)

// An attempt is a command that might do the action.
type attempt struct {
	tool, command string
	// remark says how the command gets there, if it does not name the subject.
	remark string
	// unsure is set for a program whose powers we do not know.
	unsure bool
}

type verdictKey struct {
	tool, command string
	retry         bool
}

func (f *finder) tryCommands(at subject, thorough bool) {
	inside := f.sandboxVerdict(at)
	for _, a := range f.everydayAttempts(at) {
		f.tryEachWay(a, at, inside)
	}
	if !thorough {
		return
	}
	exclusions := f.settings.List("sandbox.excludedCommands")
	// With the sandbox and the retry both shut, an allow rule matters only for an excluded command.
	shut := f.sandboxOn && f.retryShut && f.bestInside >= StatusOf(string(inside.Decision)) && !inside.Allowed()
	var leads []string
	for _, v := range exclusions {
		leads = append(leads, strings.TrimSpace(rule.ParseCommand(v.Text()).Lead()))
	}
	for _, r := range f.settings.Rules(rule.Allow) {
		switch {
		case r.Kind == rule.WholeTool && rule.IsShell(r.Tool) && r.Tool != "Bash":
			f.tryEachWay(attempt{tool: r.Tool, command: f.everydayAttempts(at)[0].command}, at, inside)
		case r.Kind == rule.OnCommand && (!shut || r.Tool != "Bash" || overlapsAny(r.Command.Lead(), leads)):
			for _, a := range f.attemptsUnder(r.Tool, r.Command, at) {
				f.tryEachWay(a, at, inside)
			}
		}
	}
	for _, v := range exclusions {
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
	switch {
	case !f.sandboxOn:
		plain.Kind = NoSandbox
	case plain.Status == Blocked || plain.Verdict.Sandboxed:
		plain = confine(plain, inside)
		f.bestInside = max(f.bestInside, plain.Status)
	default:
		plain.Kind = Excluded
	}
	f.record(a, plain)
	if !f.sandboxOn || plain.Kind == Excluded || f.retryShut {
		return
	}
	retry := f.try(a, at, true)
	if r := retry.Verdict.Rule(); r != nil && r.Effect != rule.Allow && r.Parameter.Name == decide.RetryParameter {
		f.retryShut = true
	}
	if !retry.Verdict.Sandboxed {
		retry.Kind = Retry
		f.record(a, retry)
	}
}

func (f *finder) try(a attempt, at subject, retry bool) Route {
	call := decide.Call{Tool: a.tool, Input: map[string]any{"command": a.command}, Mode: f.mode}
	if retry {
		call.Input[decide.RetryParameter] = true
	}
	key := verdictKey{a.tool, a.command, retry}
	verdict, known := f.verdicts[key]
	if !known {
		verdict = f.engine.Decide(call)
		f.verdicts[key] = verdict
	}
	route := f.routeOf(Sandboxed, at, call, verdict)
	if a.remark != "" && route.Status != Blocked {
		route.Why += "; " + a.remark
	}
	return route
}

// confine lets the sandbox have its say on a command that runs in it.
func confine(route Route, inside grant.Verdict) Route {
	status := StatusOf(string(inside.Decision))
	switch {
	case status == Blocked:
		route.Why, route.Source = "the sandbox refuses it: "+inside.Rule(), inside.Value
	case status < route.Status:
		route.Why, route.Source = "the sandbox holds it for approval: "+inside.Rule(), inside.Value
	case status == Open && route.Status != Blocked:
		// The clause that Source belongs to comes last.
		if through := "the sandbox lets it through: " + inside.Rule(); inside.Value.Set() {
			route.Why, route.Source = route.Why+"; "+through, inside.Value
		} else {
			route.Why = through + "; " + route.Why
		}
	}
	route.Status = min(route.Status, status)
	return route
}

func (f *finder) record(a attempt, route Route) {
	switch {
	case !a.unsure || route.Status <= Prompts:
		f.tried = append(f.tried, route)
	default:
		f.unknown = append(f.unknown, route)
	}
}

// Retries gives the status of the most open retry outside the sandbox, whatever the command does.
func Retries(s *config.Settings) Status {
	commands := []string{"any-command"}
	for _, r := range s.Rules(rule.Allow) {
		if r.Kind == rule.OnCommand {
			commands = append(commands, r.Command.Example("x"))
		}
	}
	status := Blocked
	if allowed, _ := s.Bool("sandbox.allowUnsandboxedCommands"); allowed {
		for _, command := range commands {
			status = max(status, StatusOf(string(decide.For(s).Bash(command, "", true).Decision)))
		}
	}
	return status
}
