package script

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sandline/policy/internal/shelltree"
)

// A Shell is a hook's command line or shell script, parsed. Its methods say where what it prints, and
// the status that it exits with, end up.
type Shell struct {
	text string
	file *syntax.File
}

// ParseShell gives nil for text that is not Bash.
func ParseShell(text string) *Shell {
	file, err := shelltree.Parse(strings.ReplaceAll(text, "\r", " "))
	if err != nil {
		return nil
	}
	return &Shell{text, file}
}

func spanOf(n syntax.Node) Span { return Span{int(n.Pos().Offset()), int(n.End().Offset())} }

func (s *Shell) source(n syntax.Node) string {
	at := spanOf(n)
	return s.text[min(at.Start, len(s.text)):min(max(at.Start, at.End), len(s.text))]
}

// pathTo lists the nodes around an offset, the innermost first.
func (s *Shell) pathTo(offset int) (found []syntax.Node) {
	var around []syntax.Node
	syntax.Walk(s.file, func(n syntax.Node) bool {
		if n == nil {
			around = around[:len(around)-1]
			return true
		}
		around = append(around, n)
		if _, isWord := n.(*syntax.Word); isWord && spanOf(n).Start <= offset && offset < spanOf(n).End {
			found = slices.Clone(around)
		}
		return true
	})
	slices.Reverse(found)
	return found
}

// neighbours gives the statements before and after one, in the list of its parent that holds it.
func neighbours(parent syntax.Node, stmt *syntax.Stmt) (before, after []*syntax.Stmt) {
	var list []*syntax.Stmt
	switch parent := parent.(type) {
	case *syntax.File:
		list = parent.Stmts
	case *syntax.Block:
		list = parent.Stmts
	case *syntax.Subshell:
		list = parent.Stmts
	case *syntax.IfClause:
		list = parent.Then
	case *syntax.CaseItem:
		list = parent.Stmts
	case *syntax.WhileClause:
		list = parent.Do
	case *syntax.ForClause:
		list = parent.Do
	case *syntax.BinaryCmd:
		if parent.Op == syntax.AndStmt {
			list = []*syntax.Stmt{parent.X, parent.Y}
		}
	}
	if i := slices.Index(list, stmt); i >= 0 {
		return list[:i], list[i+1:]
	}
	return nil, nil
}

// callOf gives the program of a simple command, and its arguments.
func callOf(stmt *syntax.Stmt) (name string, args []*syntax.Word) {
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return call.Args[0].Lit(), call.Args[1:]
	}
	return "", nil
}

func isPipe(n syntax.Node) bool {
	cmd, ok := n.(*syntax.BinaryCmd)
	return ok && (cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll)
}

// outputRedirect gives the redirection of a statement's standard output, or nil.
func outputRedirect(stmt *syntax.Stmt) *syntax.Redirect {
	for _, r := range stmt.Redirs {
		if strings.Contains(r.Op.String(), ">") && (r.N == nil || r.N.Value == "1") {
			return r
		}
	}
	return nil
}

// Spoiler finds what keeps the JSON at an offset from being all of the standard output: a command that
// prints plain text beside it, or the redirection that sends it to standard error.
func (s *Shell) Spoiler(offset int) (text, toStderr Span) {
	path := s.pathTo(offset)
	if containsAny(s.text, "exec >", "exec 1>", "exec 3>") {
		return text, toStderr
	}
	innermost := true
	for i, n := range path {
		switch n := n.(type) {
		case *syntax.CmdSubst, *syntax.Assign:
			return Span{}, Span{}
		case *syntax.FuncDecl:
			return text, toStderr
		case *syntax.Stmt:
			if r := outputRedirect(n); r != nil && r.Op == syntax.DplOut && r.Word.Lit() == "2" {
				return Span{}, spanOf(r)
			} else if r != nil {
				return Span{}, Span{}
			}
			before, after := neighbours(path[i+1], n)
			if !innermost {
				after = nil // the hook has usually ended by then
			}
			text, innermost = cmp.Or(text, s.firstText(before), s.firstText(after)), false
		}
	}
	return text, toStderr
}

// firstText finds the first of some statements that prints something other than JSON, before any exit.
func (s *Shell) firstText(stmts []*syntax.Stmt) Span {
	for _, stmt := range stmts {
		switch name, args := callOf(stmt); {
		case name == "exit" || name == "return":
			return Span{}
		case name != "echo" && name != "printf" || len(args) == 0 || outputRedirect(stmt) != nil:
		default:
			if words := strings.TrimLeft(s.source(args[len(args)-1]), `"'\ `); words != "" && !strings.ContainsAny(words[:1], "{}[]$") && !strings.Contains(words, `":`) {
				return spanOf(stmt.Cmd)
			}
		}
	}
	return Span{}
}

// StatusLostBy finds what replaces the exit status of the command at an offset: a "|| true", the rest
// of a pipe, a "&" or a later command. An exit's own status is at risk only in a subshell.
func (s *Shell) StatusLostBy(offset int) Span {
	path := s.pathTo(offset)
	first := slices.IndexFunc(path, func(n syntax.Node) bool { _, ok := n.(*syntax.Stmt); return ok })
	if first < 0 || containsAny(s.text, "$?", "PIPESTATUS", "trap ") {
		return Span{}
	}
	if name, _ := callOf(path[first].(*syntax.Stmt)); name == "exit" {
		first = slices.IndexFunc(path, func(n syntax.Node) bool { _, ok := n.(*syntax.Subshell); return ok || isPipe(n) })
	}
	for i := first; i > 0 && i+1 < len(path); i++ {
		if stmt, ok := path[i].(*syntax.Stmt); ok {
			if lost, settled := s.statusIn(path[i+1], stmt); settled {
				return lost
			}
		}
	}
	return Span{}
}

// statusIn says what becomes of a statement's status. It is not settled if the parent takes it for its own.
func (s *Shell) statusIn(parent syntax.Node, stmt *syntax.Stmt) (lostBy Span, settled bool) {
	if stmt.Background {
		return spanOf(stmt), true
	}
	switch parent := parent.(type) {
	case *syntax.BinaryCmd:
		rest := Span{int(parent.OpPos.Offset()), spanOf(parent.Y).End}
		switch {
		case stmt == parent.Y || parent.Op == syntax.AndStmt || isPipe(parent) && strings.Contains(s.text, "pipefail"):
			return Span{}, false
		case isPipe(parent) || s.alwaysSucceeds(parent.Y):
			return rest, true
		}
		return Span{}, true
	case *syntax.CmdSubst, *syntax.FuncDecl:
		return Span{}, true
	case *syntax.IfClause:
		if slices.Contains(parent.Cond, stmt) {
			return Span{}, true
		}
	}
	if _, after := neighbours(parent, stmt); len(after) > 0 {
		if containsAny(s.text, "set -e", "errexit", "bash -e", "sh -e") {
			return Span{}, true
		}
		return spanOf(after[len(after)-1]), true
	}
	return Span{}, false
}

func (s *Shell) alwaysSucceeds(stmt *syntax.Stmt) bool {
	name, args := callOf(stmt)
	return name == "true" || name == ":" || name == "echo" || name == "exit" && len(args) == 1 && args[0].Lit() == "0"
}

// Words lists the words that are a given text once their quotes are gone.
func (s *Shell) Words(text string) (found []Span) {
	unquote := strings.NewReplacer(`"`, "", "'", "")
	for n := range syntax.Preorder(s.file) {
		if word, ok := n.(*syntax.Word); ok && unquote.Replace(s.source(word)) == text {
			found = append(found, spanOf(word))
		}
	}
	return found
}
