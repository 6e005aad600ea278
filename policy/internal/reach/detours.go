package reach

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"sandline/policy/internal/config"
	"sandline/policy/internal/program"
	"sandline/policy/message"
)

// detours get at the subject without naming it, which is all that a Read or Edit rule looks for.
// Each starts with leading, which is how the rule at hand spells the program.
func (f *finder) detours(tool, leading, name string, at subject) []attempt {
	var attempts []attempt
	add := func(arguments string, remark message.Message) {
		attempts = append(attempts, attempt{tool: tool, command: leading + " " + arguments, remark: remark})
	}
	switch {
	case f.action == Read && slices.Contains([]string{"grep", "egrep", "fgrep"}, name):
		add("-r . "+f.spell(f.undeniedAbove(at, "Read")), message.New("reach.search"))
	case f.action == Write && name == "rm":
		add("-ri "+f.spell(f.undeniedAbove(at, "Edit")), message.New("reach.removal"))
	case f.action != Connect && name == "mv":
		add(f.spell(f.undeniedAbove(at, "Read", "Edit"))+" no-such-folder/moved", message.New("reach.move"))
	}
	if p := program.Named(name); f.action == Read && p.ReadingPattern("*") != "" {
		add(p.ReadingPattern(f.withWildcard(at)), message.New("reach.wildcard"))
		attempts = append(attempts, attempt{tool: tool, command: "xargs " + leading + " " + argumentsFor(name, Read, at),
			remark: message.New("reach.xargs")})
	}
	if arguments := program.Named(name).Script; arguments != "" {
		add(arguments, message.New("reach.script-option"))
	}
	return attempts
}

// undeniedAbove finds the nearest folder above the subject that no deny rule of the tools covers.
func (f *finder) undeniedAbove(at subject, tools ...string) (dir string) {
	for dir = range config.Upward(path.Dir(at.path)) {
		if !slices.ContainsFunc(tools, func(tool string) bool { return f.engine.Denies(tool, dir) }) {
			break
		}
	}
	return dir
}

// withWildcard writes the subject as a shell pattern whose plain start no Read rule denies.
func (f *finder) withWildcard(at subject) string {
	dir := strings.TrimSuffix(f.undeniedAbove(at, "Read"), "/") + "/"
	name, rest, deeper := strings.Cut(strings.TrimPrefix(at.path, dir), "/")
	_, last := utf8.DecodeLastRuneInString(name)
	pattern := message.ShellWord(dir+name[:len(name)-last]) + "*"
	if deeper {
		pattern += message.ShellWord("/" + rest)
	}
	return pattern
}

// spell writes a folder as a word, relative if it is in the start folder.
func (f *finder) spell(dir string) string {
	if config.Within(dir, f.settings.Dir) {
		dir = path.Join(".", dir[len(f.settings.Dir):])
	}
	if strings.HasPrefix(dir, "-") {
		dir = "./" + dir
	}
	return message.ShellWord(dir)
}
