package assist

import (
	"path"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/rule"
)

// Every example is put to the engine, so a hover shows what all files together make of it and
// not what the one rule would.

// filler takes the place of a wildcard in a command.
const filler = "example"

func startMode(s *config.Settings) string { return decide.For(s).Mode("") }

// An example is a call that a rule matches.
type example struct {
	decide.Call
	// subject is the command, file or host that it is about.
	subject string
}

func exampleCall(s *config.Settings, r *config.Rule) (example, bool) {
	call := func(tool, field, value, subject string) (example, bool) {
		return example{decide.Call{Tool: tool, Input: map[string]any{field: value}}, subject}, true
	}
	switch {
	case r.Kind == rule.OnCommand && r.Tool == "Bash":
		command := r.Command.Example(filler)
		return call(r.Tool, "command", command, command)
	case r.Kind == rule.OnPath && !r.Path.Negated:
		if relative := examplePath(r.Path.Pattern); r.Path.Match(relative) {
			file := path.Join(s.Anchor(r), relative)
			return call(r.Tool, "file_path", file, file)
		}
	case r.Kind == rule.OnDomain:
		host := exampleHost(string(r.Domain))
		return call(r.Tool, "url", "https://"+host+"/", host)
	case r.Kind == rule.WholeTool && r.Tool == "Bash":
		return call(r.Tool, "command", "make", "make")
	case r.Kind == rule.WholeTool && rule.IsMCP(r.Tool):
		tool := strings.ReplaceAll(r.Tool, "*", filler)
		if strings.Count(tool, "__") == 1 {
			tool += "__" + filler
		}
		return example{decide.Call{Tool: tool}, tool}, true
	}
	return example{}, false
}

func addExamples(p *page, s *config.Settings, r *config.Rule) {
	call, found := exampleCall(s, r)
	if !found {
		return
	}
	p.add("With all settings, in %s mode:", code(startMode(s)))
	result := outcome(s, decide.For(s).Decide(call.Call), r)
	switch {
	case r.Kind == rule.OnPath:
		p.list(append([]string{"The " + r.Tool + " tool on " + code(call.subject) + " " + result + "."}, commandAccess(s, call.subject)...))
	case r.Kind == rule.OnDomain:
		p.list([]string{"WebFetch of " + code(call.subject) + " " + result + ".", connectExample(s, call.subject, 0)})
	case r.Tool == "Bash":
		lines := []string{commandExample(s, call.subject, "", r)}
		if near := nearMiss(s, r, call.subject); near != "" {
			lines = append(lines, commandExample(s, near, " is not covered, and", r))
		}
		p.list(lines)
		addExit(p, s, r, call.subject)
	default:
		p.list([]string{code(call.subject) + " " + result + "."})
		p.add("MCP servers run outside the sandbox.")
	}
}

// commandExample says what becomes of a command. Remark stands between it and the outcome.
func commandExample(s *config.Settings, command, remark string, about *config.Rule) string {
	verdict := decide.For(s).Bash(command, "", false)
	line := code(command) + remark + " " + outcome(s, verdict, about)
	if verdict.Sandboxed && verdict.Decision == decide.Allow {
		line += ", in the sandbox"
	}
	return line + "."
}

// nearMiss gives a command much like the example that the rule leaves alone, or "".
func nearMiss(s *config.Settings, r *config.Rule, command string) string {
	if program, _, _ := strings.Cut(command, " "); r.Kind != rule.OnCommand || strings.ContainsAny(program, "/=") {
		return ""
	}
	for _, near := range []string{command + " --other", "/usr/bin/" + command, "sh -c '" + command + "'"} {
		if by := decide.For(s).Bash(near, "", false).Rule(); !r.Command.Match(near) && (by == nil || !same(by.Source, r.Source)) {
			return near
		}
	}
	return ""
}

// outcome words a verdict, and names the deciding rule unless it is the one being explained.
func outcome(s *config.Settings, verdict decide.Verdict, about *config.Rule) string {
	words := "is refused"
	switch verdict.Decision {
	case decide.Allow:
		words = "runs without a prompt"
	case decide.Ask:
		words = "prompts"
	case decide.Classifier:
		words = "is left to auto mode's model"
	case decide.RefuseToStart:
		words = "never happens, since Claude Code does not start"
	}
	if by := verdict.Rule(); by != nil && (about == nil || !same(by.Source, about.Source)) {
		words += " (" + code(by.Text) + " in " + place(s, by.Source) + ")"
	}
	return words
}

// addExit says whether a command that an allow rule covers can get out of the sandbox.
func addExit(p *page, s *config.Settings, r *config.Rule, command string) {
	engine := decide.For(s)
	first, retry := engine.Bash(command, "", false), engine.Bash(command, "", true)
	switch excluded := excludedUnder(s, r, command); {
	case r.Effect != rule.Allow:
	case engine.SandboxOn() && excluded != "":
		p.add("**Reaches outside the sandbox:** %s is an excluded command, and runs there without a prompt.", code(excluded))
	case first.Decision != decide.Allow:
	case !engine.SandboxOn():
		p.add("**There is no sandbox**, so it can reach every file and host that you can.")
	case escapes(retry):
		p.add("**Reaches outside the sandbox:** the retry outside it runs without a prompt. The ask rule %s stops that.", code(retryRule))
	case retry.Sandboxed:
		p.add("**Stays in the sandbox:** retries outside it are off.")
	default:
		p.add("**Stays in the sandbox:** a retry outside it %s.", outcome(s, retry, r))
	}
}

// excludedUnder gives a command of the rule's that runs outside the sandbox from the start, or "".
func excludedUnder(s *config.Settings, r *config.Rule, command string) string {
	candidates := []string{command}
	for _, entry := range s.List("sandbox.excludedCommands") {
		if other := rule.ParseCommand(entry.Text()).Example(filler); r.Kind == rule.WholeTool || r.Command.Match(other) {
			candidates = append(candidates, other)
		}
	}
	for _, candidate := range candidates {
		if escapes(decide.For(s).Bash(candidate, "", false)) {
			return candidate
		}
	}
	return ""
}

func escapes(verdict decide.Verdict) bool {
	return verdict.Decision == decide.Allow && !verdict.Sandboxed
}

func exampleHost(pattern string) string {
	if pattern == "*" {
		return "example.com"
	}
	return strings.ReplaceAll(pattern, "*", "www")
}

// examplePath fills the wildcards of a path pattern.
func examplePath(pattern string) string {
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	return rule.Filling{Star: "name", Folders: "folder", File: "file"}.Fill(pattern)
}
