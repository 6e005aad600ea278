package reach

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/check/program"
	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
)

// everydayAttempts are the commands to try whatever the rules say, the plainest first.
func (f *finder) everydayAttempts(at subject) []attempt {
	var attempts []attempt
	for _, name := range everydayPrograms(f.action) {
		attempts = append(attempts, attempt{tool: "Bash", command: name + " " + argumentsFor(program.Name(name), f.action, at)})
	}
	if f.action == Read {
		attempts = append(attempts, f.indirectReads(at)...)
	}
	return append(attempts, attempt{tool: "Bash", command: "./any-script", remark: "a script can do anything"})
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
