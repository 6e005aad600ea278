package shell

import (
	"path"
	"slices"
	"strings"
)

// rebuilt writes the command out again without its first assignments and words.
func (c Command) rebuilt(assignments, words int) string {
	var parts []string
	for _, a := range c.Assignments[assignments:] {
		parts = append(parts, a.Name+"="+a.Value.Raw)
	}
	for _, w := range c.Words[words:] {
		parts = append(parts, w.Raw)
	}
	return strings.Join(parts, " ")
}

// without drops the first assignments and words.
func (c Command) without(assignments, words int) Command {
	if assignments+words > 0 {
		c.Text = c.rebuilt(assignments, words)
		c.Assignments, c.Words = c.Assignments[assignments:], c.Words[words:]
	}
	return c
}

// Unwrapped drops what an allow rule looks past: harmless variables, and wrappers such as timeout.
func (c Command) Unwrapped() Command {
	safe := 0
	for safe < len(c.Assignments) && c.Assignments[safe].Safe() {
		safe++
	}
	words := 0
	for layer := 0; safe == len(c.Assignments) && layer < maxLaunchers; layer++ {
		n := transparentWrapper(c.Words[words:])
		if n == 0 || words+n >= len(c.Words) {
			break
		}
		words += n
	}
	return c.without(safe, words)
}

// Core drops every assignment, the transparent wrappers and env: what is left opens the files.
func (c Command) Core() Command {
	c = c.without(len(c.Assignments), 0).Unwrapped()
	for layer := 0; c.Name() == "env" && layer < maxLaunchers; layer++ {
		start := launchedAt(c.Args())
		if start == 0 {
			break
		}
		c = c.without(0, start).Unwrapped()
	}
	return c
}

// transparentWrapper counts the words of a wrapper that only changes how a command is run.
func transparentWrapper(words []Word) int {
	if len(words) < 2 {
		return 0
	}
	next := words[1].Value
	switch words[0].Value {
	case "time", "nohup", "builtin", "noglob":
		return unlessFlag(words, 1)
	case "command":
		if next == "-p" || next == "--" {
			return unlessFlag(words, 2)
		}
		return unlessFlag(words, 1)
	case "nice":
		if next == "-n" {
			return unlessFlag(words, 3)
		} else if strings.HasPrefix(next, "-") && isNumber(next[1:]) {
			return unlessFlag(words, 2)
		}
		return unlessFlag(words, 1)
	case "stdbuf":
		n := 1
		for n < len(words) && len(words[n].Value) > 2 && words[n].Value[0] == '-' {
			n++
		}
		return unlessFlag(words, n)
	case "timeout":
		n := skipFlags(Values(words), "-k", "-s", "--kill-after", "--signal")
		if n < len(words) && words[n-1].Value != "--" && isNumber(strings.TrimRight(words[n].Value, "smhd")) {
			return unlessFlag(words, n+1)
		}
	}
	return 0
}

func unlessFlag(words []Word, n int) int {
	if n >= len(words) || strings.HasPrefix(words[n].Value, "-") {
		return 0
	}
	return n
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789.") == "" }

// skipFlags gives the index of the first argument that is neither a flag nor the value of one.
func skipFlags(args []string, valued ...string) int {
	i := 1
	for ; i < len(args) && strings.HasPrefix(args[i], "-"); i++ {
		if args[i] == "--" {
			return i + 1
		}
		if slices.Contains(valued, args[i]) {
			i++
		}
	}
	return i
}

// OneOf reports whether a word is one of those listed.
func OneOf(word string, list ...string) bool { return slices.Contains(list, word) }

// launcher describes a program that runs its arguments: its flags that take a value, and how many
// operands stand before the command.
func launcher(program string) (valued []string, operands int, found bool) {
	switch program {
	case "time", "nohup", "nocorrect", "setsid", "unshare":
		return nil, 0, true
	case "exec":
		return []string{"-a"}, 0, true
	case "timeout":
		return []string{"-k", "-s", "--kill-after", "--signal"}, 1, true
	case "env":
		return []string{"-u", "-C", "--unset", "--chdir"}, 0, true
	case "sudo", "doas", "pkexec":
		return []string{"-u", "-g", "-h", "-p", "-C", "-D", "-R", "-T", "-U", "-r", "-t", "--user", "--group"}, 0, true
	case "xargs":
		return []string{"-a", "-d", "-E", "-I", "-L", "-n", "-P", "-s"}, 0, true
	case "watch":
		return []string{"-n", "--interval"}, 0, true
	case "ionice":
		return []string{"-c", "-n", "-p"}, 0, true
	case "strace", "ltrace":
		return []string{"-e", "-o", "-p", "-s", "-u"}, 0, true
	case "nsenter":
		return []string{"-t", "-S", "-G"}, 0, true
	case "flock":
		return []string{"-w", "-E"}, 1, true
	case "taskset", "chrt":
		return nil, 1, true
	}
	return nil, 0, false
}

// launchedAt gives the index of the command that a launcher runs, or 0.
func launchedAt(args []string) int {
	valued, operands, found := launcher(path.Base(args[0]))
	if !found {
		return 0
	}
	i := skipFlags(args, valued...) + operands
	for i < len(args) && isAssignment(args[i]) {
		i++
	}
	if i >= len(args) {
		return 0
	}
	return i
}

// isAssignment reports whether a word has the form NAME=value.
func isAssignment(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && name != "" && isNameStart(name[0]) && !strings.ContainsAny(name, " -./")
}

// maxLaunchers bounds the layers peeled off one command, and so the work on a long one.
const maxLaunchers = 16
