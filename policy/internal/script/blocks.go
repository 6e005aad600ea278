package script

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// A line is one line of a script in a language that we do not parse. Indentation stands in for its syntax.
type line struct {
	Span
	text string
	// encloses is set for the head of a block that holds the place from which the search began.
	encloses bool
}

// linesLeadingTo yields the lines that run on every way to an offset, nearest first: those before it
// in its own block and in each block around that, and the heads of those blocks.
func linesLeadingTo(code string, offset int) iter.Seq[line] {
	return func(yield func(line) bool) {
		end := strings.LastIndexByte(code[:offset], '\n')
		depth := indentOf(code[end+1:])
		for end > 0 {
			start := strings.LastIndexByte(code[:end], '\n') + 1
			text, indent := strings.TrimSpace(code[start:end]), indentOf(code[start:end])
			// A lone bracket ends a head that takes several lines.
			if text != "" && indent <= depth && text[0] != ')' {
				if !yield(line{Span{start + indent, start + indent + len(text)}, text, indent < depth}) {
					return
				}
				depth = indent
			}
			end = start - 1
		}
	}
}

func indentOf(text string) int { return len(text) - len(strings.TrimLeft(text, " \t")) }

// function gives the name of the function that the line starts to define, if it does.
func (l line) function() string {
	text := strings.TrimPrefix(strings.TrimPrefix(l.text, "export "), "async ")
	for _, keyword := range []string{"def ", "function "} {
		if rest, found := strings.CutPrefix(text, keyword); found {
			return rest[:strings.IndexAny(rest+"(", "( {")]
		}
	}
	if name, _, found := strings.Cut(text, "() {"); found && !strings.ContainsAny(name, "=(.") {
		return strings.TrimSpace(name)
	}
	return ""
}

// TextPrintedBefore finds a line of Python or JavaScript that prints plain text on every way to an offset.
func (s *Signs) TextPrintedBefore(offset int) Span {
	for l := range linesLeadingTo(s.Code, offset) {
		if l.encloses && (l.function() != "" || strings.Contains(l.text, "=>")) {
			break
		}
		call, rest, _ := strings.Cut(l.text, "(")
		rest = strings.TrimPrefix(rest, "f")
		isText := len(rest) > 3 && strings.IndexByte("\"'`", rest[0]) >= 0 && rest[1] != '{' && rest[1] != rest[0]
		if (call == "print" || call == "console.log") && isText && strings.HasSuffix(strings.TrimSuffix(rest, ";"), ")") && !strings.Contains(rest, "file=") {
			return l.Span
		}
	}
	return Span{}
}

// GoesToStderr reports whether the line of Python or JavaScript at an offset prints to standard error.
func (s *Signs) GoesToStderr(offset int) bool {
	return containsAny(lineAt(s.Code, offset), "file=sys.stderr", "console.error(", "stderr.write(")
}

// NeedsAbsentOption reports whether a place is reached only with an option, such as --approve, that
// the command line does not give.
func (s *Signs) NeedsAbsentOption(offset int, commandLine string) bool {
	return !containsAny(commandLine, "$@", "$*") && s.needsAbsentOption(offset, commandLine, 3)
}

func (s *Signs) needsAbsentOption(offset int, commandLine string, calls int) bool {
	for l := range linesLeadingTo(s.Code, offset) {
		switch name := l.function(); {
		case !l.encloses:
		case name != "":
			return calls > 0 && s.everyCall(name, l, func(at int) bool { return s.needsAbsentOption(at, commandLine, calls-1) })
		case !strings.HasPrefix(l.text, "if") && !strings.HasPrefix(l.text, "elif") || containsAny(l.text, "not ", "!", " or ", "||", "False", "false"):
		default:
			// A parser takes any start of an option's name for the whole.
			if option := s.optionTested(l.text); option != "" && !strings.Contains(commandLine, option[:3]) {
				return true
			}
		}
	}
	return false
}

func (s *Signs) everyCall(name string, definition line, holds func(offset int) bool) bool {
	const mostCalls = 5 // each is followed through further functions
	calls := slices.DeleteFunc(slices.Collect(occurrences(s.Code, name)), func(at int) bool { return definition.Start <= at && at < definition.End })
	return len(calls) > 0 && len(calls) <= mostCalls && !slices.ContainsFunc(calls, func(at int) bool { return !holds(at) })
}

// optionTested gives the long option whose presence a condition asks about, or "".
func (s *Signs) optionTested(condition string) string {
	name := func(text string) string {
		return text[:len(text)-len(strings.TrimLeftFunc(text, func(c rune) bool { return c == '-' || c < utf8.RuneSelf && isWordByte(byte(c)) }))]
	}
	if _, rest, found := strings.Cut(condition, "--"); found && name(rest) != "" && containsAny(condition, "argv", "$1", "${1", "$*", "$@") {
		return "--" + name(rest)
	}
	if _, rest, found := strings.Cut(condition, "args."); found && name(rest) != "" {
		option := "--" + strings.ReplaceAll(name(rest), "_", "-")
		_, declaration, _ := strings.Cut(s.Code, option)
		if declaration, _, _ = strings.Cut(declaration, ")"); strings.Contains(declaration, "store_true") && !strings.Contains(declaration, "default") {
			return option
		}
	}
	return ""
}
