package script

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sandline/policy/internal/shelltree"
)

// A Wrapper is a command line that does nothing but "sandline run" in the project's own sandbox.
// Any doubt counts against it, since it takes a hook or server off the list of what runs outside.
type Wrapper struct {
	// Line is what -c gives, and Argv the program otherwise.
	Line string
	Argv []string
	// AddDirs are the absolute folders of --add-dir.
	AddDirs []string
}

// FailClosed ends the line of a hook that can refuse a call. Claude Code takes only status 2 as a
// refusal, so without it the call would run where sandline is missing (127) or has no sandbox (125).
const FailClosed = " || exit $(($? > 124 ? 2 : $?))"

// FailClosedArgv stands for "sandline" in the same way, where no shell reads the command.
func FailClosedArgv() []string { return []string{"sh", "-c", `sandline "$@"` + FailClosed, "sh"} }

// WrapperOfShell reads a line that a shell interprets. Dir is the folder that it starts in, or ""
// if that varies, as it does for a hook.
func WrapperOfShell(line, dir string, places Places) (w Wrapper, found bool) {
	if !strings.Contains(line, "sandline") {
		return w, false
	}
	file, err := shelltree.Parse(strings.TrimSuffix(line, FailClosed))
	if err != nil || len(file.Stmts) != 1 {
		return w, false
	}
	call, simple := file.Stmts[0].Cmd.(*syntax.CallExpr)
	// The outer shell would do all of these itself, outside the sandbox.
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.Redirect, *syntax.Assign, *syntax.CmdSubst, *syntax.ProcSubst, *syntax.ArithmExp:
			return w, false
		case *syntax.ParamExp:
			simple = simple && node.Exp == nil && node.Index == nil && node.Slice == nil && !node.Excl
		}
	}
	if !simple {
		return w, false
	}
	r := newReader(places)
	r.variables["PWD"] = cmp.Or(dir, unknown)
	return wrapperOf(r.words(call), dir, places)
}

// WrapperOfArgv reads a program and its arguments, in which ${NAME} is expanded.
func WrapperOfArgv(argv []string, dir string, places Places) (w Wrapper, found bool) {
	if start := FailClosedArgv(); len(argv) > len(start) && slices.Equal(argv[:len(start)], start) {
		argv = append([]string{"sandline"}, argv[len(start):]...)
	}
	r, words := newReader(places), make([]string, len(argv))
	for i, arg := range argv {
		words[i] = r.expandBraces(arg)
	}
	return wrapperOf(words, dir, places)
}

func wrapperOf(words []string, dir string, places Places) (w Wrapper, found bool) {
	if len(words) == 0 || !isInstalledSandline(words[0], places) {
		return w, false
	}
	running := false
	for rest := words[1:]; len(rest) > 0; {
		flag, value, joined := strings.Cut(rest[0], "=")
		if !joined && len(rest) > 1 && slices.Contains([]string{"-C", "--directory", "--add-dir", "-c", "--command"}, flag) {
			value, rest = rest[1], rest[1:]
		}
		switch {
		case flag == "run" && !running:
			running = true
		case flag == "-C" || flag == "--directory":
			dir = resolve(dir, value)
		case flag == "--add-dir" && !strings.Contains(value, unknown) && !strings.HasPrefix(value, "~"):
			w.AddDirs = append(w.AddDirs, resolve(places.Project, value))
		case flag == "-c" || flag == "--command":
			w.Line = value
		case flag == "--trust":
		case flag == "--":
			w.Argv, rest = rest[1:], rest[len(rest)-1:]
		case running && !strings.HasPrefix(flag, "-") && !strings.HasPrefix(flag, unknown):
			w.Argv, rest = rest, rest[len(rest)-1:]
		default: // such as --repo-only or --mode, which give another boundary
			return w, false
		}
		rest = rest[1:]
	}
	return w, running && dir == places.Project && (w.Line == "") != (len(w.Argv) == 0)
}

func resolve(dir, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

// isInstalledSandline refuses a program of that name in the project, which could be anything.
func isInstalledSandline(word string, places Places) bool {
	return word == "sandline" || path.IsAbs(word) && path.Base(word) == "sandline" && !strings.Contains(word, unknown) &&
		!strings.HasPrefix(path.Clean(word), places.Project+"/")
}

// Facts says what runs inside the wrapper.
func (w Wrapper) Facts(places Places) Facts {
	if w.Line != "" {
		return OfShell(w.Line, places)
	}
	return OfArgv(w.Argv, places)
}
