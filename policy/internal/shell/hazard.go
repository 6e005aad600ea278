package shell

import (
	"slices"
	"strings"
)

// Hazard says what a command could do that its words do not show, or gives "". No wildcard rule
// approves such a command.
func (c Command) Hazard() string {
	for _, w := range c.Words {
		if hazard := wordHazard(w.Value); hazard != "" {
			return hazard
		}
	}
	for _, r := range c.Redirects {
		if strings.HasPrefix(r.Target.Value, "/dev/tcp/") || strings.HasPrefix(r.Target.Value, "/dev/udp/") {
			return "its redirection opens a network connection"
		}
	}
	core := c.Core()
	if len(core.Words) == 0 {
		return ""
	}
	name, args := core.Name(), core.Args()[1:]
	switch {
	case name == "find":
		return findHazard(core.Words[1:])
	case Among(name, "eval exec source . trap alias hash enable fc coproc mapfile readarray bind complete compgen let nocorrect"),
		Among(name, "watch setsid ionice flock strace ltrace taskset chrt unshare nsenter script") && len(args) > 0:
		return name + " can run other commands"
	case Among(name, "timeout time nohup") && len(args) > 1:
		return "the options of " + name + " hide what it runs"
	case name == "jq" && slices.ContainsFunc(args, func(arg string) bool {
		return strings.Contains(arg, "system(") || strings.HasPrefix(arg, "include ") || strings.HasPrefix(arg, "import ") ||
			hasShortFlag(arg, 'f') || Among(arg, "-L --from-file --rawfile --slurpfile --library-path")
	}):
		return "jq would load code or other files"
	case Among(name, "awk gawk mawk nawk") && slices.ContainsFunc(args, awkRunsCommands):
		return "the awk program can run commands"
	case name == "xargs" && (slices.Contains(args, "find") || slices.Contains(args, "jq")):
		return "the arguments that xargs adds could run commands or load code"
	case Among(name, "unset read") && slices.ContainsFunc(args, IsLoaderVariable):
		return "it changes a variable that decides which programs run"
	case Among(name, "unset read") && slices.ContainsFunc(args, hasSubscript),
		name == "printf" && len(args) > 1 && args[0] == "-v" && hasSubscript(args[1]):
		return "the shell evaluates a subscript, which can run commands"
	case Among(name, "export declare typeset local readonly") && slices.ContainsFunc(core.Words, func(w Word) bool {
		return w.Dynamic || name != "export" && strings.HasPrefix(w.Value, "-")
	}):
		return "what " + name + " assigns cannot be checked"
	}
	return ""
}

func hasSubscript(name string) bool { return strings.Contains(name, "[") }

// hasShortFlag looks for a letter in a cluster such as -rf.
func hasShortFlag(arg string, letter rune) bool {
	return len(arg) > 1 && arg[0] == '-' && arg[1] != '-' && strings.ContainsRune(arg, letter)
}

// HasFlag reports whether any argument is a cluster of short flags that holds the letter.
func (c Command) HasFlag(letter rune) bool {
	return slices.ContainsFunc(c.Words, func(w Word) bool { return hasShortFlag(w.Value, letter) })
}

func wordHazard(value string) string {
	if _, rest, found := strings.Cut(value, "/proc/"); found && strings.Contains(rest, "/environ") {
		return "it names a process's environment"
	}
	for _, line := range strings.Split(value, "\n")[1:] {
		if strings.HasPrefix(strings.TrimLeft(line, " \t"), "#") {
			return "a quoted line starts with #, which can hide arguments"
		}
	}
	return ""
}

func findHazard(words []Word) string {
	for _, w := range words {
		if Among(w.Value, "-exec -execdir -ok -okdir -delete -rm -fprint -fprint0 -fprintf -fls -files0-from") {
			return "find " + w.Value + " can run commands or change files"
		}
		if w.Glob || w.Dynamic {
			return "an unquoted pattern or a variable could give find any action"
		}
	}
	return ""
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
	return Among(core.Name(), "rm rmdir export declare typeset local readonly unset jq awk [ [[") ||
		core.Name() == "set" && slices.ContainsFunc(core.Words, func(w Word) bool { return w.Dynamic }) ||
		slices.ContainsFunc(c.Assignments, func(a Assignment) bool { return IsLoaderVariable(a.Name) }) ||
		c.Hazard() != ""
}
