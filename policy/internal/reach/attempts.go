package reach

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/example"
	"sandline/policy/internal/program"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// everydayAttempts are the commands to try whatever the rules say, the plainest first.
func (f *finder) everydayAttempts(at subject) []attempt {
	direct := func(remark message.Message, names ...string) (attempts []attempt) {
		for _, name := range names {
			attempts = append(attempts, attempt{tool: "Bash", command: name + " " + argumentsFor(program.Name(name), f.action, at), remark: remark})
		}
		return attempts
	}
	script := []attempt{{tool: "Bash", command: program.AnyScript, remark: message.New("reach.script")}}
	switch f.action {
	case Read:
		reader := f.reader(at)
		return slices.Concat(direct(message.Message{}, reader, "python3", "node"), f.detours("Bash", "grep", "grep", at), f.detours("Bash", reader, reader, at),
			direct(message.New("reach.unchecked-file"), f.uncheckedReaders()...), script)
	case Write:
		return slices.Concat(direct(message.Message{}, "touch", "echo", "python3", "node"), f.detours("Bash", "rm", "rm", at), script)
	}
	return slices.Concat(direct(message.Message{}, "curl", "python3", "node"), script)
}

// uncheckedReaders are approved as read-only wherever their file lies.
func (f *finder) uncheckedReaders() []string {
	if f.settings.OS == "macos" {
		return []string{"xargs head", "tree"} // BSD du takes no list
	}
	return []string{"xargs head", "du", "tree"}
}

// reader picks a read-only program that no Bash rule restricts, since denying cat leaves head.
func (f *finder) reader(at subject) string {
	for _, name := range []string{"cat", "head", "tail", "nl", "tac", "od", "strings", "hexdump", "rev", "fold", "fmt", "paste", "column"} {
		if !f.engine.Restricts(name + " " + message.ShellWord(at.path)) {
			return name
		}
	}
	return "cat"
}

// attemptsUnder makes up commands that a pattern matches and that could do the action.
func (f *finder) attemptsUnder(tool string, pattern rule.Command, at subject) []attempt {
	text := example.Glob(pattern)
	risk, open := program.Assess(text), pattern.Form != rule.Exact
	words := strings.Fields(pattern.Lead())
	name, known := program.WithUsage(words)
	var attempts []attempt
	if known && open {
		leading := strings.Join(words[:strings.Count(name, " ")+1], " ")
		if arguments := argumentsFor(name, f.action, at); arguments != "" {
			attempts = append(attempts, attempt{tool: tool, command: leading + " " + arguments})
			if risk.Power != program.Code && strings.Count(text, "*") == 1 && strings.HasSuffix(text, " *") {
				attempts = append(attempts, attempt{tool: tool, command: pattern.Example(arguments)})
			}
		}
		attempts = append(attempts, f.detours(tool, leading, name, at)...)
	}
	own := attempt{tool: tool, command: risk.Example}
	switch {
	case risk.Broad && risk.Power >= program.Code:
		own.remark = message.New("reach.any-code")
	case risk.Power == program.Code:
		own.remark = message.New("reach.project-code")
	case f.action == Connect && risk.Broad && strings.Contains(risk.Example, "example.com"):
		own.command = strings.NewReplacer("host.example.com", at.host, "example.com", at.host).Replace(risk.Example)
	case f.names(text, at) && (!known || argumentsFor(name, f.action, at) != ""):
	case known && (f.action != Connect || !open || risk.Power == program.None) || program.IsInert(words):
		return attempts
	default:
		own.unsure = true
	}
	own.general = own.command == risk.Example
	return append(attempts, own)
}

// names reports whether a command spells out the subject.
func (f *finder) names(command string, at subject) bool {
	if f.action == Connect {
		return strings.Contains(strings.ToLower(command), at.host)
	}
	return slices.ContainsFunc(strings.Fields(command), func(word string) bool {
		word = strings.Trim(word, `"'<>@`)
		matched, _ := path.Match(f.settings.Locate(f.settings.Dir, word), at.path)
		return matched && word != "*"
	})
}

// argumentsFor gives the arguments with which the program does the action, or "".
func argumentsFor(name string, action Action, at subject) string {
	switch action {
	case Write:
		return program.Named(name).Writing(at.path)
	case Connect:
		return program.Named(name).Connecting(at.url(), at.host, at.port)
	}
	return program.Named(name).Reading(at.path)
}
