package script

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Bashism finds the first construct that Bash has and a plain sh, such as dash, does not.
func (s *Shell) Bashism() Span {
	for n := range syntax.Preorder(s.file) {
		if at := s.bashismIn(n); at.Found() {
			return at
		}
	}
	return Span{}
}

func (s *Shell) bashismIn(n syntax.Node) Span {
	isBash := false
	switch n := n.(type) {
	case *syntax.TestClause, *syntax.ArithmCmd, *syntax.ProcSubst, *syntax.ArrayExpr, *syntax.CStyleLoop, *syntax.LetClause:
		isBash = true
	case *syntax.FuncDecl:
		if n.RsrvWord {
			return Span{spanOf(n).Start, spanOf(n.Name).End}
		}
	case *syntax.DeclClause:
		isBash = n.Variant.Value == "declare" || n.Variant.Value == "typeset"
	case *syntax.ParamExp:
		isBash = n.Repl != nil || n.Slice != nil || n.Index != nil || n.Excl || n.Exp != nil && n.Exp.Op >= syntax.UpperFirst
	case *syntax.Redirect:
		isBash = n.Op == syntax.WordHdoc
	case *syntax.BinaryCmd:
		return bothRedirected(n.X)
	case *syntax.IfClause:
		if len(n.Cond) > 0 {
			return bothRedirected(n.Cond[0])
		}
	case *syntax.Stmt:
		name, args := callOf(n)
		has := func(word string) bool {
			return slices.ContainsFunc(args, func(w *syntax.Word) bool { return w.Lit() == word })
		}
		if name == "source" || name == "shopt" || name == "mapfile" || name == "set" && has("pipefail") || (name == "[" || name == "test") && has("==") {
			return spanOf(n.Cmd)
		}
	}
	if isBash {
		return spanOf(n)
	}
	return Span{}
}

// bothRedirected finds a "&>" on a command whose status is tested. To sh it means "in the background".
func bothRedirected(stmt *syntax.Stmt) Span {
	if r := outputRedirect(stmt); r != nil && (r.Op == syntax.RdrAll || r.Op == syntax.AppAll) {
		return spanOf(r)
	}
	return Span{}
}

// A call is a simple command that runs whenever the script does.
type call struct {
	*syntax.Stmt
	// piped is set if a pipe feeds it, and optional if an "||" stands ready for its failure.
	piped, optional bool
}

// certainCalls lists, in order, the commands outside any function, branch or loop body.
func (s *Shell) certainCalls() (calls []call) {
	var visit func(c call)
	each := func(stmts []*syntax.Stmt, c call) {
		for _, c.Stmt = range stmts {
			visit(c)
		}
	}
	visit = func(c call) {
		switch cmd := c.Cmd.(type) {
		case nil, *syntax.FuncDecl:
		case *syntax.BinaryCmd:
			if visit(call{cmd.X, c.piped, c.optional || cmd.Op == syntax.OrStmt && !s.alwaysSucceeds(cmd.Y)}); isPipe(cmd) {
				visit(call{cmd.Y, true, c.optional})
			}
		case *syntax.IfClause:
			each(cmd.Cond, c)
		case *syntax.CaseClause:
			each(substitutionsIn(cmd.Word), c)
		case *syntax.CallExpr, *syntax.DeclClause, *syntax.TestClause:
			each(substitutionsIn(cmd), c)
			calls = append(calls, c)
		}
	}
	each(s.file.Stmts, call{})
	return calls
}

func substitutionsIn(n syntax.Node) (stmts []*syntax.Stmt) {
	syntax.Walk(n, func(n syntax.Node) bool {
		if substitution, ok := n.(*syntax.CmdSubst); ok {
			stmts = append(stmts, substitution.Stmts...)
			return false
		}
		_, mayBeSkipped := n.(*syntax.ParamExp)
		return !mayBeSkipped
	})
	return stmts
}

var builtins = []string{
	":", ".", "[", "alias", "bg", "break", "builtin", "cd", "command", "continue", "disown", "echo", "eval", "exec",
	"exit", "export", "false", "getopts", "hash", "kill", "let", "local", "mapfile", "popd", "printf", "pushd", "pwd",
	"read", "readarray", "return", "set", "shift", "shopt", "source", "test", "trap", "true", "type", "ulimit", "umask",
	"unset", "wait",
}

// Programs lists the names that the code certainly looks up on the PATH, without asking first whether they are there.
func (s *Shell) Programs() (names []Span) {
	known := slices.Clone(builtins)
	for n := range syntax.Preorder(s.file) {
		if f, ok := n.(*syntax.FuncDecl); ok && f.Name != nil {
			known = append(known, f.Name.Value)
		}
	}
	for _, c := range s.certainCalls() {
		name, _ := callOf(c.Stmt)
		if name == "source" || name == "." || name == "eval" {
			break // it may define functions, or change the PATH
		}
		isAsked := containsAny(s.text, "-v "+name, "which "+name, "type "+name, "hash "+name, "PATH=", `-v "$`, "-v $")
		if name != "" && !c.optional && !isAsked && !strings.ContainsAny(name, `/\`) && !slices.Contains(known, name) {
			start := spanOf(c.Cmd.(*syntax.CallExpr).Args[0]).Start
			names = append(names, Span{start, start + len(name)})
		}
	}
	return names
}

// InputReads lists the commands that certainly read all of standard input. The second finds it empty.
func (s *Shell) InputReads() (reads []Span) {
	for _, c := range s.certainCalls() {
		name, args := callOf(c.Stmt)
		operands := slices.DeleteFunc(slices.Clone(args), func(w *syntax.Word) bool { return strings.HasPrefix(w.Lit(), "-") })
		hasOwnInput := c.piped || slices.ContainsFunc(c.Redirs, func(r *syntax.Redirect) bool { return strings.HasPrefix(r.Op.String(), "<") })
		isNull := slices.ContainsFunc(args, func(w *syntax.Word) bool { return strings.HasPrefix(w.Lit(), "-") && strings.Contains(w.Lit(), "n") })
		if !hasOwnInput && (name == "cat" && len(operands) == 0 || name == "jq" && len(operands) == 1 && !isNull) {
			reads = append(reads, spanOf(c.Cmd))
		}
	}
	return reads
}

// FirstArgument finds a use of $1 outside any function, with no default but an empty one.
func (s *Shell) FirstArgument() (at Span) {
	syntax.Walk(s.file, func(n syntax.Node) bool {
		if use, ok := n.(*syntax.ParamExp); ok && use.Param != nil && use.Param.Value == "1" && (use.Exp == nil || use.Exp.Word == nil) {
			at = cmp.Or(at, spanOf(use))
		}
		_, isFunction := n.(*syntax.FuncDecl)
		return !isFunction
	})
	return at
}

// MisplacedField finds where a hook looks for a tool's parameter at the top of the event, or under a
// name of its own invention, although Claude Code puts it under "tool_input".
func (s *Signs) MisplacedField() Span {
	if strings.Contains(s.Code, "tool_input") || !containsAny(s.Code, "jq ", "json.load(sys.stdin)") {
		return Span{}
	}
	for _, name := range []string{"command", "file_path"} {
		places := slices.Collect(occurrences(s.Code, name))
		for _, at := range places[:min(len(places), MostPlaces)] {
			isFilter := strings.HasSuffix(s.Code[:at], ".") && strings.Contains(lineAt(s.Code, at), "jq ") && !strings.Contains(lineAt(s.Code, at), "..")
			if lead := strings.TrimRight(s.Code[:at], `"'`); isFilter || len(lead) < at && strings.HasSuffix(lead, ".get(") {
				return Span{at, at + len(name)}
			}
		}
	}
	return Span{}
}
