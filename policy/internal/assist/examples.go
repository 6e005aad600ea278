package assist

import (
	"cmp"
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
		p.list(commandExamples(s, rule.ParseCommand(cmp.Or(r.Content, call.subject)), r))
		addExit(p, s, r, call.subject)
	default:
		p.list([]string{code(call.subject) + " " + result + "."})
		p.add("MCP servers run outside the sandbox.")
	}
}

// commandExamples shows a command that the pattern matches, and one that it narrowly misses.
func commandExamples(s *config.Settings, pattern rule.Command, about *config.Rule) []string {
	commands := []string{pattern.Example(filler)}
	program, _, _ := strings.Cut(commands[0], " ")
	for _, near := range []string{commands[0] + " --other", "/usr/bin/" + commands[0]} {
		if about != nil && about.Kind == rule.OnCommand && !pattern.Match(near) && !strings.ContainsAny(program, "/=") {
			commands = append(commands, near)
			break
		}
	}
	var lines []string
	for i, command := range commands {
		verdict := decide.For(s).Bash(command, "", false)
		line := code(command) + " " + outcome(s, verdict, about)
		if i > 0 {
			line = code(command) + " is not covered, and " + outcome(s, verdict, about)
		}
		if verdict.Sandboxed && verdict.Decision == decide.Allow {
			line += ", in the sandbox"
		}
		lines = append(lines, line+".")
	}
	return lines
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
	switch {
	case r.Effect != rule.Allow || first.Decision != decide.Allow:
	case !engine.SandboxOn():
		p.add("**There is no sandbox**, so it can reach every file and host that you can.")
	case !first.Sandboxed:
		p.add("**Reaches outside the sandbox:** it is an excluded command.")
	case escapes(retry):
		p.add("**Reaches outside the sandbox:** the retry outside it runs without a prompt. The ask rule %s stops that.", code(retryRule))
	case retry.Sandboxed:
		p.add("**Stays in the sandbox:** retries outside it are off.")
	default:
		p.add("**Stays in the sandbox:** a retry outside it %s.", outcome(s, retry, r))
	}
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
	return strings.NewReplacer("**/", "folder/", "**", "file", "[*]", "*", "[?]", "?", "*", "name", "?", "x", `\`, "").Replace(pattern)
}
