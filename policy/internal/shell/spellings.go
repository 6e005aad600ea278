package shell

import (
	"path"
	"slices"
	"strings"
)

// Spellings lists the texts that a deny or ask rule is tried against: the command as written, and
// again without its variables, quotes, launchers and the program's folder.
func (c Command) Spellings() []string {
	spellings := []string{c.Text}
	add := func(text string) {
		if !slices.Contains(spellings, text) {
			spellings = append(spellings, text)
		}
	}
	c = c.without(len(c.Assignments), 0)
	for layer := 0; len(c.Words) > 0 && layer < maxLaunchers; layer++ {
		args := c.Args()
		add(c.Text)
		add(strings.Join(args, " "))
		if name := strings.TrimSuffix(path.Base(args[0]), ".exe"); name != args[0] {
			args[0] = name
			add(strings.Join(args, " "))
		}
		if slices.ContainsFunc(c.Words, mayVanish) {
			add(strings.Join(Values(slices.DeleteFunc(slices.Clone(c.Words), mayVanish)), " "))
		}
		add(args[0] + strings.TrimPrefix(c.Text, c.Words[0].Raw))
		if inline := inlineCommand(args); inline != "" {
			c = Command{Words: literalWords(inline), Text: inline}
		} else if start := max(launchedAt(args), transparentWrapper(literalWordsOf(args))); start > 0 {
			c = c.without(0, start)
		} else {
			break
		}
	}
	return spellings
}

// mayVanish reports whether the word is a variable that leaves no argument behind if it is empty.
func mayVanish(w Word) bool { return w.Dynamic && strings.HasPrefix(w.Raw, "$") }

// inlineCommand gives the command that some launchers take as one argument.
func inlineCommand(args []string) string {
	flag := "-c"
	if args[0] == "env" {
		flag = "-S"
	} else if args[0] != "flock" && args[0] != "script" {
		return ""
	}
	if i := slices.Index(args, flag); i > 0 && i+1 < len(args) {
		return args[i+1]
	}
	return ""
}

// AllowSpellings lists the texts that an allow rule is tried against.
func (c Command) AllowSpellings() []string {
	inner := c.Unwrapped()
	spellings := []string{c.Text, inner.Text}
	if len(inner.Words) == 0 { // as in ">file" or "A=1"
		return slices.Compact(spellings)
	}
	if program := inner.Words[0]; len(inner.Assignments) == 0 && !strings.Contains(program.Value, " ") {
		spellings = append(spellings, program.Value+strings.TrimPrefix(inner.Text, program.Raw))
	}
	return slices.Compact(spellings)
}

// UnderXargs gives the command that a bare xargs runs, unless the files it changes would go unchecked.
func (c Command) UnderXargs() (Command, bool) {
	if c = c.Unwrapped(); c.Name() != "xargs" || len(c.Assignments) > 0 || unlessFlag(c.Words, 1) == 0 {
		return Command{}, false
	}
	c = c.without(0, 1)
	return c, !OneOf(c.Name(), "rm", "rmdir", "cp", "mv", "mkdir", "touch", "tee", "sed", "awk")
}
