package program

import (
	"slices"
	"strings"
)

// A Risk describes the commands that one pattern matches.
type Risk struct {
	Program string // "" if the pattern leaves the program open
	Power   Power
	// Broad means the command line alone can pick any host or code. Otherwise
	// the power is tied to a given host, or to a script or build file.
	Broad bool
	// Example is a harmless command meant to match the pattern and, if Broad, to show it.
	Example string
	// Script is a command meant to match the pattern that, through an option, runs AnyScript.
	Script string
}

// Assess judges a Bash pattern in which * stands for any text.
func Assess(pattern string) Risk {
	head, tail, open := strings.Cut(pattern, "*")
	words := withoutAssignments(strings.Fields(head))
	glued := open && head != "" && !strings.HasSuffix(head, " ")
	if glued && len(words) == 1 && Named(Name(words[0])).power == None {
		if name := firstWithPrefix(words[0]); name != "" {
			head, words = head+name[len(words[0]):], []string{name}
		}
	}
	risk, proof := assess(words, open)
	if name, _ := WithUsage(words); open && Named(name).Script != "" {
		risk.Script = strings.Join(words[:strings.Count(name, " ")+1], " ") + " " + Named(name).Script
	}
	if risk.Program != "" && risk.Power == Network && isNarrowedBy(tail, proof) {
		risk.Broad = false
	}
	switch {
	case !open:
		risk.Example = pattern
	case risk.Broad:
		risk.Example = withProof(head, proof) + fill(tail)
	case tail == "":
		risk.Example = closeQuote(strings.TrimSpace(head))
	default:
		risk.Example = closeQuote(head + "x" + fill(tail))
	}
	return risk
}

// isNarrowedBy reports whether text after the wildcard pins a service's client
// to certain subcommands, as in "gh * list".
func isNarrowedBy(tail, proof string) bool {
	return strings.Trim(tail, " *") != "" && !strings.HasPrefix(proof, "-")
}

func assess(words []string, open bool) (risk Risk, proof string) {
	if len(words) == 0 {
		return Risk{Power: Code, Broad: open}, "python3 -c 'print(1)'"
	}
	name := Name(words[0])
	e, args := lookup(name, words[1:])
	switch {
	case len(words) > 1 && onlyPrints(name, words[1]):
		return Risk{Program: name}, ""
	case e == nil && isProjectScript(words[0]):
		return Risk{Program: name, Power: Code}, ""
	case e == nil:
		return Risk{Program: name}, ""
	}
	risk = Risk{Program: name, Power: e.power}
	operands := withoutOptions(args)
	switch {
	case e.shape == fixedJob:
	case e.shape == anyArgument || len(operands) == 0:
		risk.Broad = open
	case e.shape == wrapper || e.shape == launcher || args[0] == "-m":
		inner, proof := assess(operands, open)
		if e.shape == wrapper {
			return inner, proof
		}
		if e.power == Root && open && !inner.Broad && takesOverAsRoot(operands) {
			return Risk{Program: name, Power: Root, Broad: true}, "--version"
		}
		risk.Broad = inner.Broad
		return risk, proof
	case name == "git":
		risk.Power = None // its local subcommands
	}
	if flag, code, ok := strings.Cut(e.proof, " "); ok && slices.ContainsFunc(args, func(arg string) bool { return isCodeOption(arg, flag) }) {
		return risk, code
	}
	return risk, e.proof
}

// takesOverAsRoot reports whether further arguments let a command, run as root, change any file or
// account, which is as good as running any code.
func takesOverAsRoot(words []string) bool {
	name, operands := Name(words[0]), withoutOptions(words[1:])
	switch name {
	case "tee", "cp", "mv", "install", "ln", "dd", "sed", "chown", "tar", "rsync", "find", "awk", "vi", "vim", "nano", "less", "setfacl":
		return true
	case "apt", "apt-get", "dpkg", "dnf", "yum", "rpm", "snap":
		return len(operands) == 0 || len(operands) == 1 && operands[0] == "install"
	case "chmod", "systemctl", "crontab", "mount", "chroot", "useradd", "usermod", "passwd", "visudo":
		return len(operands) == 0
	}
	return false
}

// isCodeOption reports whether arg is the option of the proof, or another that takes a program as text.
func isCodeOption(arg, proofOption string) bool {
	return arg == proofOption || proofOption == "-c" && arg == "-lc" || proofOption == "-e" && (arg == "--eval" || arg == "-p")
}

// onlyPrints reports whether a first argument makes the program print something and stop.
func onlyPrints(name, arg string) bool {
	switch arg {
	case "--version", "-V", "version", "--help", "help", "--check":
		return true
	case "-v": // elsewhere it means verbose
		return name == "command" || name == "node" || name == "npm"
	case "view", "info", "ls", "list", "outdated", "why":
		return name == "npm"
	case "-c":
		return name == "node"
	}
	return false
}

func isProjectScript(word string) bool {
	return strings.Contains(word, "/") && !strings.HasPrefix(word, "/") && !strings.HasPrefix(word, "~")
}

func withoutAssignments(words []string) []string {
	for len(words) > 0 && strings.Index(words[0], "=") > 0 {
		words = words[1:]
	}
	return words
}

// withoutOptions drops leading options, their numeric values, and a quote that the wildcard continues.
func withoutOptions(args []string) []string {
	for len(args) > 0 {
		arg := args[0]
		if arg[0] != '-' && arg != "/c" && !strings.Contains(arg, "=") && strings.Trim(arg, `0123456789"'`) != "" {
			break
		}
		args = args[1:]
	}
	return args
}

// withProof appends proof to head, inside the quote that head may have opened.
func withProof(head, proof string) string {
	head = strings.TrimRight(head, " ")
	if closed := closeQuote(head); closed != head {
		return head + " " + strings.Trim(proof, "'") + closed[len(head):]
	}
	if fields := strings.Fields(head); len(fields) > 1 && strings.Trim(fields[len(fields)-1], "0123456789") == "" {
		proof = strings.TrimPrefix(proof, "5 ") // timeout has its duration already
	}
	return strings.TrimLeft(head+" "+proof, " ")
}

func closeQuote(text string) string {
	var open rune
	for _, c := range text {
		switch {
		case c == open:
			open = 0
		case open == 0 && (c == '"' || c == '\''):
			open = c
		}
	}
	if open != 0 {
		return text + string(open)
	}
	return text
}

func fill(tail string) string { return strings.ReplaceAll(tail, "*", "x") }

// lookup returns the row with a power for the longest run of leading words, and the words after it.
func lookup(name string, args []string) (found *Program, rest []string) {
	words := append([]string{name}, args[:min(2, len(args))]...)
	for i := range words {
		if p := byName()[strings.Join(words[:i+1], " ")]; p != nil && p.power != None {
			found, rest = p, args[i:]
		}
	}
	return found, rest
}

// firstWithPrefix returns a program that a pattern such as "py*" would match.
func firstWithPrefix(prefix string) string {
	for i := range table {
		for _, name := range table[i].names {
			if table[i].shape != fixedJob && strings.HasPrefix(name, prefix) && !strings.Contains(name, " ") {
				return name
			}
		}
	}
	return ""
}
