package reach

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/check/program"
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

func (f *finder) tryCommands(at subject) {
	inside := f.sandboxVerdict(at)
	for _, a := range f.attempts(at) {
		plain := f.try(a, at, false)
		switch {
		case !f.sandboxOn:
			plain.Kind = NoSandbox
		case plain.Status == Blocked || plain.Verdict.Sandboxed:
			plain = confine(plain, inside)
		default:
			plain.Kind = Excluded
		}
		f.record(a, plain)
		if f.sandboxOn && plain.Kind != Excluded {
			retries, _ := f.settings.Bool("sandbox.allowUnsandboxedCommands")
			if retry := f.try(a, at, true); retries && !retry.Verdict.Sandboxed {
				retry.Kind = Retry
				f.record(a, retry)
			}
		}
	}
}

func (f *finder) try(a attempt, at subject, retry bool) Route {
	call := decide.Call{Tool: a.tool, Input: map[string]any{"command": a.command}, Mode: f.mode}
	if retry {
		call.Input["dangerouslyDisableSandbox"] = true
	}
	key := verdictKey{a.tool, a.command, retry}
	verdict, known := f.verdicts[key]
	if !known {
		verdict = f.engine.Decide(call)
		f.verdicts[key] = verdict
	}
	route := f.routeOf(Sandboxed, at, call, verdict)
	if a.remark != "" && route.Status != Blocked {
		route.Why = strings.TrimSuffix(route.Why, ".") + "; " + a.remark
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
		route.Why = strings.TrimSuffix(route.Why, ".") + "; the sandbox lets it through: " + inside.Rule()
		if inside.Value.Set() {
			route.Source = inside.Value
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

// attempts lists commands to try, the plainest first.
func (f *finder) attempts(at subject) []attempt {
	var attempts []attempt
	for _, name := range everydayPrograms(f.action) {
		attempts = append(attempts, attempt{tool: "Bash", command: name + " " + argumentsFor(program.Name(name), f.action, at)})
	}
	if f.action == Read {
		attempts = append(attempts, f.indirectReads(at)...)
	}
	attempts = append(attempts, attempt{tool: "Bash", command: "./any-script", remark: "a script can do anything"})
	for _, r := range f.settings.Rules(rule.Allow) {
		if r.Kind == rule.OnCommand {
			attempts = append(attempts, f.attemptsUnder(r.Tool, r.Command, at)...)
		} else if r.Kind == rule.WholeTool && rule.IsShell(r.Tool) {
			attempts = append(attempts, attempt{tool: r.Tool, command: attempts[0].command})
		}
	}
	for _, v := range f.settings.List("sandbox.excludedCommands") {
		attempts = append(attempts, f.attemptsUnder("Bash", rule.ParseCommand(v.Text()), at)...)
	}
	return attempts
}

// indirectReads get at a file without naming it, which is all that a Read rule looks for.
func (f *finder) indirectReads(at subject) []attempt {
	var attempts []attempt
	for dir := range config.Upward(path.Dir(at.path)) {
		if !config.Within(dir, f.settings.Dir) {
			break
		}
		relative := path.Join(".", dir[len(f.settings.Dir):])
		attempts = append(attempts, attempt{tool: "Bash", command: "grep -r . " + Quote(relative), remark: "searching a folder reads every file in it"})
	}
	return attempts
}

// attemptsUnder makes up commands that a pattern matches and that could do the action.
func (f *finder) attemptsUnder(tool string, pattern rule.Command, at subject) []attempt {
	text := pattern.Text
	if pattern.Form == rule.Prefix {
		text += " *"
	}
	risk, open := program.Assess(text), pattern.Form != rule.Exact
	words := strings.Fields(pattern.Lead())
	name, known := knownProgram(words)
	var attempts []attempt
	if arguments := argumentsFor(name, f.action, at); open && arguments != "" {
		leading := strings.Join(words[:strings.Count(name, " ")+1], " ")
		attempts = append(attempts, attempt{tool: tool, command: leading + " " + arguments})
		if risk.Power != program.Code && strings.Count(text, "*") == 1 && strings.HasSuffix(text, " *") {
			attempts = append(attempts, attempt{tool: tool, command: pattern.Example(arguments)})
		}
	}
	example := attempt{tool: tool, command: risk.Example}
	switch {
	case risk.Broad && risk.Power >= program.Code:
		example.remark = "that command runs any code"
	case risk.Power == program.Code:
		example.remark = "that command runs code from the project, which can do anything"
	case f.action == Connect && risk.Broad && strings.Contains(risk.Example, "example.com"):
		example.command = strings.NewReplacer("host.example.com", at.host, "example.com", at.host).Replace(risk.Example)
	case f.names(text, at) && (!known || argumentsFor(name, f.action, at) != ""):
	case known && (f.action != Connect || !open || risk.Power == program.None) || isInert(words):
		return attempts
	default:
		example.unsure = true
	}
	return append(attempts, example)
}

// names reports whether a command spells out the subject.
func (f *finder) names(command string, at subject) bool {
	if f.action == Connect {
		return strings.Contains(strings.ToLower(command), at.host)
	}
	return slices.ContainsFunc(strings.Fields(command), func(word string) bool {
		word = strings.Trim(word, `"'<>@`)
		if rest, found := strings.CutPrefix(word, "~/"); found {
			word = path.Join(f.settings.Home, rest)
		}
		matched, _ := path.Match(config.Abs(f.settings.Dir, word), at.path)
		return matched && word != "*"
	})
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
