package shell

import (
	"path"
	"slices"
	"strings"
)

func (c Command) isShell() bool { return IsShell(c.Name()) }

// IsShell reports whether a program is a POSIX shell, by its name.
func IsShell(program string) bool {
	return OneOf(path.Base(program), "sh", "bash", "zsh", "dash", "ksh")
}

func (c Command) isInterpreter() bool {
	return OneOf(strings.TrimRight(path.Base(c.Name()), "0123456789."), "python", "node", "ruby", "perl", "php", "lua", "deno", "bun")
}

// InlineScript gives the text that a shell is told to run with -c, or "".
func (c Command) InlineScript() string {
	if !c.isShell() {
		return ""
	}
	for i, w := range c.Words[:len(c.Words)-1] {
		if hasShortFlag(w.Value, 'c') {
			return c.Words[i+1].Value
		}
	}
	return ""
}

// RunsInlineCode reports whether an interpreter takes its program from an argument or from standard
// input, rather than from a file.
func (c Command) RunsInlineCode() bool {
	if !c.isShell() && !c.isInterpreter() {
		return false
	}
	args := c.Args()[1:]
	if file := slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") }); file >= 0 {
		args = args[:file]
	}
	return len(c.Words) == 1 || c.InlineScript() != "" || slices.Contains(args, "-") ||
		c.isInterpreter() && slices.ContainsFunc(args, func(arg string) bool {
			return OneOf(arg, "-c", "-e", "-E", "-p", "-r", "-ne", "-pe", "--eval", "--print")
		})
}
