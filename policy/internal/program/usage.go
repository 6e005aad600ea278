package program

import (
	"slices"
	"strconv"
	"strings"

	"sandline/policy/internal/jsontree"
	"sandline/policy/message"
)

// WithUsage finds the program, with its subcommand if that matters, that a command starts with.
// It is known if the table says how it reads, writes, connects or runs a script.
func WithUsage(words []string) (name string, known bool) {
	if len(words) == 0 {
		return "", false
	}
	name = Name(words[0])
	if len(words) > 1 && Named(name+" "+words[1]).hasUsage() {
		return name + " " + words[1], true
	}
	return name, Named(name).hasUsage()
}

func (p Program) hasUsage() bool {
	return p.read != "" || p.write != "" || p.connect != "" || p.Script != ""
}

// ShowsFiles reports whether a command starts with a program known to show any file that it is given.
func ShowsFiles(command string) bool {
	name, _ := WithUsage(strings.Fields(command))
	return Named(name).read != ""
}

// Reading gives the arguments with which the program shows a file, or "".
func (p Program) Reading(file string) string { return withTarget(p.read, "PATH", file) }

// ReadingPattern is Reading for a shell pattern, which must stay a word of its own and unquoted.
func (p Program) ReadingPattern(pattern string) string {
	if !slices.Contains(strings.Fields(p.read), "PATH") {
		return ""
	}
	return strings.ReplaceAll(p.read, "PATH", pattern)
}

// Writing gives the arguments with which the program writes a file, or "".
func (p Program) Writing(file string) string { return withTarget(p.write, "PATH", file) }

// Connecting gives the arguments with which the program reaches a host, or "".
func (p Program) Connecting(url, host string, port int) string {
	if strings.Contains(p.connect, "HOST") {
		return strings.NewReplacer("HOST", host, "PORT", strconv.Itoa(port)).Replace(p.connect)
	}
	return withTarget(p.connect, "URL", url)
}

func withTarget(arguments, placeholder, target string) string {
	if strings.Contains(arguments, "TEXT") {
		return strings.ReplaceAll(arguments, "TEXT", strings.ReplaceAll(jsontree.Quote(target), "'", `'\''`))
	}
	return strings.ReplaceAll(arguments, placeholder, message.ShellWord(target))
}
