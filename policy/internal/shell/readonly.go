package shell

import (
	"slices"
	"strings"
)

// ReadOnly reports whether Claude Code runs the command without a rule, given that its paths are fine.
func (c Command) ReadOnly() bool {
	if !OneOf(c.Name(), "time", "nice", "nohup", "stdbuf") {
		c = c.Unwrapped()
	}
	if len(c.Assignments) > 0 || len(c.Words) == 0 || c.AfterRedirect {
		return false
	}
	name, args := c.Name(), c.Args()[1:]
	if slices.ContainsFunc(c.Words, func(w Word) bool { return w.Glob && w.Raw != "[" }) && !slices.Contains(safeWithGlobs, name) {
		return false
	}
	if slices.Contains(safeWithAnyArguments, name) || slices.Contains(safeAsWritten, strings.Join(c.Args(), "_")) {
		return true
	}
	if safe, known := safeForm(name, args); known {
		return safe
	}
	if slices.ContainsFunc(args, mayExpand) {
		return false
	}
	switch name {
	case "git":
		return gitReadOnly(args)
	case "sed":
		return sedOnlyPrints(args)
	case "docker":
		return dockerReadOnly(args)
	}
	flags, known := programFlags(name)
	operands, ok := flags.parse(args, name)
	return known && ok && safeOperands(name, operands)
}

var (
	safeWithAnyArguments = []string{
		"basename", "cal", "cat", "cmp", "column", "comm", "cut", "df", "diff", "dirname", "du", "echo", "expand", "expr",
		"false", "fmt", "fold", "free", "groups", "head", "hexdump", "id", "locale", "ls", "nl", "nproc", "numfmt", "od",
		"paste", "pr", "readlink", "realpath", "rev", "seq", "sleep", "stat", "strings", "tac", "tail", "tr", "true",
		"tsort", "type", "uname", "unexpand", "uptime", "wc",
	}
	safeWithGlobs = []string{
		"basename", "cat", "cd", "cmp", "column", "cut", "df", "diff", "dirname", "du", "echo", "egrep", "fgrep", "grep",
		"head", "hexdump", "ls", "md5sum", "nl", "od", "readlink", "realpath", "rev", "sha1sum", "sha256sum", "stat",
		"strings", "tac", "tail", "tr", "wc",
	}
	// safeAsWritten has underscores between the words of a command.
	safeAsWritten = []string{
		"pwd", "whoami", "arch", "arch_-h", "ip_addr", "node_-v", "node_--version", "python_--version",
		"python3_--version", "claude_-h", "claude_--help", "rg_--version", "rg_--help",
	}
)

// safeForm covers the programs that have a rule of their own rather than a list of flags.
func safeForm(name string, args []string) (safe, known bool) {
	switch name {
	case "cd":
		return len(args) <= 1, true
	case "find":
		return true, true
	case "which":
		return !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") && !OneOf(arg, "-a", "-s", "--all") }), true
	case "tput":
		return !slices.ContainsFunc(args, func(arg string) bool { return OneOf(arg, "-S", "init", "reset", "clear", "smcup", "rmcup") }), true
	case "history":
		return len(args) == 0 || len(args) == 1 && isNumber(args[0]), true
	case "ifconfig", "help":
		return len(args) == 0 || len(args) == 1 && args[0] != "" && isNameStart(args[0][0]), true
	case "uniq":
		return !slices.ContainsFunc(args, func(arg string) bool { return (arg == "-" || !strings.HasPrefix(arg, "-")) && !isNumber(arg) }), true
	case "test", "[", "[[":
		return testOnlyCompares(args), true
	case "printf":
		return printfOnlyPrints(args), true
	case "jq":
		return slices.ContainsFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") }) &&
			!slices.ContainsFunc(args, jqReadsEnvironment), true
	}
	return false, false
}

// testOnlyCompares rules out the operands that a shell evaluates as arithmetic.
func testOnlyCompares(args []string) bool {
	for i, arg := range args {
		numeric := OneOf(arg, "-eq", "-ne", "-lt", "-le", "-gt", "-ge") && i > 0 && i+1 < len(args)
		if OneOf(arg, "-v", "-R", "-a", "-o") || numeric && (!isNumber(args[i-1]) || !isNumber(args[i+1])) {
			return false
		}
	}
	return true
}

// printfOnlyPrints rules out -v and %n, which set variables, and numeric conversions of other text,
// which zsh evaluates.
func printfOnlyPrints(args []string) bool {
	if len(args) == 0 {
		return true
	}
	numeric := false
	for _, conversion := range strings.Split(strings.ReplaceAll(args[0], "%%", ""), "%")[1:] {
		letter := strings.TrimLeft(conversion, "-+ #0123456789.") + " "
		if letter[0] == 'n' {
			return false
		}
		numeric = numeric || strings.IndexByte("diouxXeEfFgG*", letter[0]) >= 0
	}
	return !strings.HasPrefix(args[0], "-v") &&
		(!numeric || !slices.ContainsFunc(args[1:], func(arg string) bool { return !isNumber(strings.TrimPrefix(arg, "-")) }))
}

func jqReadsEnvironment(program string) bool {
	words := strings.FieldsFunc(program, func(r rune) bool { return r > 'z' || !isNameStart(byte(r)) })
	return slices.ContainsFunc(words, func(word string) bool { return OneOf(word, "env", "ENV", "import", "include") })
}

// mayExpand is as wary of a quoted argument as Claude Code is.
func mayExpand(arg string) bool {
	return strings.Contains(arg, "$") || strings.Contains(arg, "{") && (strings.Contains(arg, ",") || strings.Contains(arg, ".."))
}

func safeOperands(name string, operands []string) bool {
	all := func(ok func(string) bool) bool {
		return !slices.ContainsFunc(operands, func(operand string) bool { return !ok(operand) })
	}
	switch name {
	case "date":
		return all(func(operand string) bool { return strings.HasPrefix(operand, "+") })
	case "hostname", "ss":
		return len(operands) == 0
	case "man":
		return all(func(operand string) bool { return !strings.Contains(operand, "/") })
	case "ps":
		// In the BSD syntax, e prints each process's environment.
		return all(func(operand string) bool { return !strings.Contains(operand, "e") })
	case "xargs":
		return len(operands) == 0 || OneOf(operands[0], "echo", "printf", "wc", "grep", "egrep", "fgrep", "head", "tail")
	}
	return true
}

func dockerReadOnly(args []string) bool {
	if len(args) == 0 || slices.ContainsFunc(args, func(arg string) bool {
		flag, _, _ := strings.Cut(arg, "=")
		return OneOf(flag, "-H", "-c", "--host", "--context", "--config", "--url", "--connection")
	}) {
		return false
	}
	flags, known := programFlags("docker " + args[0])
	_, ok := flags.parse(args[1:], "docker")
	return known && ok || OneOf(args[0], "ps", "images")
}

func gitReadOnly(args []string) bool {
	for words := min(2, len(args)); words > 0; words-- {
		subcommand := strings.Join(args[:words], " ")
		if flags, known := gitFlags(subcommand); known {
			operands, ok := flags.parse(args[words:], "git")
			return ok && safeGitOperands(subcommand, args[words:], operands)
		}
	}
	return false
}

func safeGitOperands(subcommand string, args, operands []string) bool {
	switch subcommand {
	case "branch", "tag":
		return len(operands) == 0 || slices.ContainsFunc(args, func(arg string) bool {
			return OneOf(arg, "-l", "--list", "--merged", "--no-merged")
		})
	case "remote", "ls-remote":
		return len(operands) == 0
	case "remote show":
		return len(operands) == 1 && slices.Contains(args, "-n")
	case "reflog":
		return len(operands) == 0 || !OneOf(operands[0], "expire", "delete", "exists", "drop", "write")
	}
	return true
}

// flagSet holds the flags that stand alone, and those that take a value.
type flagSet struct{ bare, valued []string }

// takesBare also accepts a cluster such as -la.
func (f flagSet) takesBare(arg string) bool {
	if slices.Contains(f.bare, arg) {
		return true
	}
	return len(arg) > 2 && arg[1] != '-' &&
		!strings.ContainsFunc(arg[1:], func(letter rune) bool { return !slices.Contains(f.bare, "-"+string(letter)) })
}

// parse gives the operands, and fails on any flag outside the set.
func (f flagSet) parse(args []string, program string) (operands []string, ok bool) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		flag, value, attached := strings.Cut(arg, "=")
		switch {
		case arg == "--":
			return append(operands, args[i+1:]...), true
		case len(arg) < 2 || arg[0] != '-' || strings.Trim(arg, "-") == "":
			if operands = append(operands, arg); program == "xargs" {
				return operands, true
			}
		case f.takesBare(arg), attached && slices.Contains(f.valued, flag) && safeValue(program, flag, value):
		case slices.Contains(f.valued, arg) && i+1 < len(args) && !strings.HasPrefix(args[i+1], "-") && safeValue(program, flag, args[i+1]):
			i++
		case program == "git" && isNumber(arg[1:]):
		case OneOf(program, "grep", "egrep", "fgrep", "rg") && slices.Contains(f.valued, arg[:2]) && isNumber(arg[2:]):
		default:
			return nil, false
		}
	}
	return operands, true
}

func safeValue(program, flag, value string) bool {
	switch {
	case program == "git" && OneOf(flag, "--format", "--pretty"):
		// Other names are aliases from git's configuration, and %G runs gpg.
		return !strings.Contains(value, "%G") && (strings.Contains(value, "%") || OneOf(value, "oneline", "short", "medium",
			"full", "fuller", "reference", "email", "raw"))
	case program == "git" && OneOf(flag, "-n", "--max-count", "--skip"):
		return isNumber(value)
	case program == "ps" && len(flag) == 2:
		return !strings.Contains(value, "e")
	}
	return !strings.HasPrefix(value, "-") || program == "git" && flag == "--sort"
}
