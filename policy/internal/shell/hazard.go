package shell

import (
	"slices"
	"strings"

	"sandline/policy/message"
)

// Hazard says what a command could do that its words do not show, if anything. No wildcard rule
// approves such a command.
func (c Command) Hazard() message.Message {
	for _, w := range c.Words {
		if hazard := wordHazard(w.Value); !hazard.IsZero() {
			return hazard
		}
	}
	for _, r := range c.Redirects {
		if strings.HasPrefix(r.Target.Value, "/dev/tcp/") || strings.HasPrefix(r.Target.Value, "/dev/udp/") {
			return message.New("shell.opens-connection")
		}
	}
	core := c.Core()
	if len(core.Words) == 0 {
		return message.Message{}
	}
	name, args := core.Name(), core.Args()[1:]
	switch {
	case name == "find":
		return findHazard(core.Words[1:])
	case OneOf(name, "eval", "exec", "source", ".", "trap", "alias", "hash", "enable", "fc", "coproc", "mapfile", "readarray",
		"bind", "complete", "compgen", "let", "nocorrect"),
		OneOf(name, "watch", "setsid", "ionice", "flock", "strace", "ltrace", "taskset", "chrt", "unshare", "nsenter", "script") && len(args) > 0:
		return message.New("shell.runs-commands", message.Text("program", name))
	case OneOf(name, "timeout", "time", "nohup") && len(args) > 1:
		return message.New("shell.options-hide", message.Text("program", name))
	case name == "jq" && slices.ContainsFunc(args, func(arg string) bool {
		return strings.Contains(arg, "system(") || strings.HasPrefix(arg, "include ") || strings.HasPrefix(arg, "import ") ||
			hasShortFlag(arg, 'f') || OneOf(arg, "-L", "--from-file", "--rawfile", "--slurpfile", "--library-path")
	}):
		return message.New("shell.jq-loads")
	case OneOf(name, "awk", "gawk", "mawk", "nawk") && slices.ContainsFunc(args, awkRunsCommands):
		return message.New("shell.awk-runs")
	case name == "xargs" && (slices.Contains(args, "find") || slices.Contains(args, "jq")):
		return message.New("shell.xargs-adds")
	case OneOf(name, "unset", "read") && slices.ContainsFunc(args, IsLoaderVariable):
		return message.New("shell.loader-variable")
	case OneOf(name, "unset", "read") && slices.ContainsFunc(args, hasSubscript),
		name == "printf" && len(args) > 1 && args[0] == "-v" && hasSubscript(args[1]):
		return message.New("shell.subscript")
	case OneOf(name, "export", "declare", "typeset", "local", "readonly") && slices.ContainsFunc(core.Words, func(w Word) bool {
		return w.Dynamic || name != "export" && strings.HasPrefix(w.Value, "-")
	}):
		return message.New("shell.unchecked-assignment", message.Text("program", name))
	}
	return message.Message{}
}

// Hazardous reports whether the command has a Hazard.
func (c Command) Hazardous() bool { return !c.Hazard().IsZero() }

func hasSubscript(name string) bool { return strings.Contains(name, "[") }

// hasShortFlag looks for a letter in a cluster such as -rf.
func hasShortFlag(arg string, letter rune) bool {
	return len(arg) > 1 && arg[0] == '-' && arg[1] != '-' && strings.ContainsRune(arg, letter)
}

// HasFlag reports whether any argument is a cluster of short flags that holds the letter.
func (c Command) HasFlag(letter rune) bool {
	return slices.ContainsFunc(c.Words, func(w Word) bool { return hasShortFlag(w.Value, letter) })
}

func wordHazard(value string) message.Message {
	if _, rest, found := strings.Cut(value, "/proc/"); found && strings.Contains(rest, "/environ") {
		return message.New("shell.process-environment")
	}
	_, later, _ := strings.Cut(value, "\n")
	for line := range strings.SplitSeq(later, "\n") {
		if strings.HasPrefix(strings.TrimLeft(line, " \t"), "#") {
			return message.New("shell.quoted-comment")
		}
	}
	return message.Message{}
}

func findHazard(words []Word) message.Message {
	for _, w := range words {
		if OneOf(w.Value, "-exec", "-execdir", "-ok", "-okdir", "-delete", "-rm", "-fprint", "-fprint0", "-fprintf", "-fls", "-files0-from") {
			return message.New("shell.find-action", message.Text("action", w.Value))
		}
		if w.Glob || w.Dynamic {
			return message.New("shell.find-pattern")
		}
	}
	return message.Message{}
}

func awkRunsCommands(program string) bool {
	program = strings.ReplaceAll(program, " ", "")
	unknownOption := len(program) > 1 && program[0] == '-' && !strings.ContainsAny(program[1:2], "Fv-")
	return unknownOption || strings.Contains(program, "@load") || strings.Contains(program, "@include") ||
		strings.Contains(program, "system(") || strings.Contains(program, "|getline") ||
		strings.Contains(program, "print") && strings.Contains(program, `|"`)
}

// NeedsKnownArguments reports whether the command is too powerful to pass in a line that has unknown words.
func (c Command) NeedsKnownArguments() bool {
	core := c.Core()
	return OneOf(core.Name(), "rm", "rmdir", "export", "declare", "typeset", "local", "readonly", "unset", "jq", "awk", "[", "[[") ||
		core.Name() == "set" && slices.ContainsFunc(core.Words, func(w Word) bool { return w.Dynamic }) ||
		slices.ContainsFunc(c.Assignments, func(a Assignment) bool { return IsLoaderVariable(a.Name) }) ||
		c.Hazardous()
}
