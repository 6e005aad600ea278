package script

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sandline/policy/internal/program"
)

// Stand-ins for text that is known only when the command runs. Both are
// private-use characters, so that they survive being parsed again.
const (
	unknown = "\ue000"
	fetched = "\ue001" // the output of a download
)

func (r *reader) words(call *syntax.CallExpr) []string {
	words := make([]string, len(call.Args))
	for i, arg := range call.Args {
		words[i] = r.text(arg)
	}
	return words
}

// text returns what a word expands to.
func (r *reader) text(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return r.join(word.Parts)
}

// maxWord stops a chain of assignments from doubling a value without end.
const maxWord = 1 << 16

func (r *reader) join(parts []syntax.WordPart) string {
	var b strings.Builder
	for _, part := range parts {
		if b.Len() > maxWord {
			return unknown
		}
		switch part := part.(type) {
		case *syntax.Lit:
			b.WriteString(strings.ReplaceAll(part.Value, `\ `, " "))
		case *syntax.SglQuoted:
			b.WriteString(part.Value)
		case *syntax.DblQuoted:
			b.WriteString(r.join(part.Parts))
		case *syntax.ParamExp:
			b.WriteString(r.parameter(part))
		case *syntax.CmdSubst:
			b.WriteString(r.output(part.Stmts))
		case *syntax.ProcSubst:
			b.WriteString(r.output(part.Stmts))
		default:
			b.WriteString(unknown)
		}
	}
	return b.String()
}

func (r *reader) parameter(p *syntax.ParamExp) string {
	if p.Param == nil {
		return unknown
	}
	if value, ok := r.variables[p.Param.Value]; ok {
		switch {
		case p.Exp != nil && p.Exp.Op == syntax.RemSmallSuffix && r.text(p.Exp.Word) == "/*":
			return path.Dir(value)
		case p.Repl != nil || p.Slice != nil || p.Length || p.Exp != nil && p.Exp.Op >= syntax.RemSmallSuffix:
			return unknown
		}
		return value
	}
	if p.Exp != nil && (p.Exp.Op == syntax.DefaultUnset || p.Exp.Op == syntax.DefaultUnsetOrNull) {
		return r.text(p.Exp.Word)
	}
	return unknown + p.Param.Value
}

// output returns what a substitution prints, as far as it can be told.
func (r *reader) output(stmts []*syntax.Stmt) string {
	for _, stmt := range stmts {
		if r.downloads(stmt) {
			return fetched
		}
		if dir := r.folderPrinted(stmt); dir != "" {
			return dir
		}
		if name, _ := callOf(stmt); name == "mktemp" {
			return unknown + "temporary" + stmt.Pos().String() // not known, but the same at each use
		}
		if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && slices.ContainsFunc(call.Args, func(w *syntax.Word) bool {
			return w.Lit() == "pwd" || w.Lit() == "--show-toplevel"
		}) {
			return r.variables["CLAUDE_PROJECT_DIR"]
		}
	}
	return unknown
}

// folderPrinted follows the ways in which a script finds its own folder, as in cd "$(dirname "$0")" && pwd.
func (r *reader) folderPrinted(stmt *syntax.Stmt) string {
	last := func(stmt *syntax.Stmt) (name, operand string) {
		if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			return call.Args[0].Lit(), r.text(call.Args[len(call.Args)-1])
		}
		return "", ""
	}
	if chain, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && chain.Op == syntax.AndStmt {
		first, dir := last(chain.X)
		if second, _ := last(chain.Y); first == "cd" && second == "pwd" && !strings.Contains(dir, unknown) {
			return r.resolve(dir)
		}
	}
	switch name, operand := last(stmt); {
	case strings.Contains(operand, unknown):
	case name == "dirname":
		return path.Dir(operand)
	case name == "realpath" || name == "readlink":
		return r.resolve(operand)
	}
	return ""
}

// downloads reports whether any command in stmt is a download.
func (r *reader) downloads(stmt *syntax.Stmt) bool {
	if known, ok := r.downloading[stmt]; ok {
		return known
	}
	found := false
	defer func() { r.downloading[stmt] = found }()
	if chain, ok := stmt.Cmd.(*syntax.BinaryCmd); ok {
		found = r.downloads(chain.X) || r.downloads(chain.Y)
		return found
	}
	syntax.Walk(stmt, func(node syntax.Node) bool {
		call, ok := node.(*syntax.CallExpr)
		if ok && !found {
			words := unwrap(r.words(call))
			found = isDownload(words) || len(words) > 1 && words[0] == "echo" && words[1] == fetched
		}
		return !ok
	})
	return found
}

// expandBraces expands ${NAME} and ${NAME:-default} as .mcp.json does.
func (r *reader) expandBraces(arg string) string {
	before, rest, opened := strings.Cut(arg, "${")
	inside, after, closed := strings.Cut(rest, "}")
	if !opened || !closed {
		return arg
	}
	name, fallback, hasDefault := strings.Cut(inside, ":-")
	value, ok := r.variables[name]
	switch {
	case !ok && hasDefault:
		value = fallback
	case !ok:
		value = unknown
	}
	return before + value + r.expandBraces(after)
}

// unwrap drops the programs that only run the rest of their arguments.
func unwrap(words []string) []string {
	for len(words) > 0 && isWrapper(words) {
		words = words[1:]
		for len(words) > 0 && isWrapperArgument(words[0]) {
			if words[0] == "-u" && len(words) > 1 {
				words = words[1:]
			}
			words = words[1:]
		}
	}
	return words
}

func isWrapper(words []string) bool {
	name := program.Name(words[0])
	switch name {
	case "command":
		return len(words) > 1 && !strings.HasPrefix(words[1], "-")
	case "cmd":
		return len(words) > 2
	}
	return program.Named(name).Is(program.Wraps)
}

func isWrapperArgument(word string) bool {
	return strings.HasPrefix(word, "-") || strings.EqualFold(word, "/c") || strings.Contains(word, "=") ||
		word != "" && '0' <= word[0] && word[0] <= '9'
}

// WithDefaults expands each ${NAME:-default} to its default, and each ${NAME} to nothing.
func WithDefaults(text string) string {
	return strings.ReplaceAll((&reader{}).expandBraces(text), unknown, "")
}
