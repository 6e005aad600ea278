package shell

import (
	"maps"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sandline/policy/message"
)

type walker struct {
	*Script
	place Place
	// known holds the variables that the line has set for certain so far.
	known   map[string]Word
	nesting int
	// pipes holds the offsets of the pipes outside substitutions.
	pipes []int
}

// hide records an obstacle in the line's structure.
func (w *walker) hide(what message.Message) { w.obstruct(Structure, what) }

// hideWord records an obstacle that leaves the line's structure clear.
func (w *walker) hideWord(what message.Message) { w.obstruct(Arguments, what) }

func (w *walker) obstruct(hidden Hidden, what message.Message) {
	if w.nesting > 0 {
		hidden = Arguments
	}
	if hidden > w.Hidden {
		w.Hidden, w.Obstacle = hidden, what
	}
}

func (w *walker) source(node syntax.Node) string { return w.between(node.Pos(), node.End()) }

func (w *walker) between(start, end syntax.Pos) string {
	to := min(int(end.Offset()), len(w.Source))
	return w.Source[min(int(start.Offset()), to):to]
}

// statements, like the functions it calls, returns the text for Script.Joined.
func (w *walker) statements(list []*syntax.Stmt) string {
	texts := make([]string, len(list))
	for i, statement := range list {
		texts[i] = w.statement(statement)
		if statement.Background {
			texts[i] += " &"
		} else if statement.Semicolon.IsValid() && i < len(list)-1 {
			texts[i] += ";"
		}
	}
	return strings.Join(texts, " ")
}

// uncertainly walks something that may not run, or runs in a shell of its own.
func (w *walker) uncertainly(walk func()) {
	before := maps.Clone(w.known)
	walk()
	maps.DeleteFunc(w.known, func(name string, value Word) bool { return before[name] != value })
}

func (w *walker) statement(s *syntax.Stmt) string {
	w.Background = w.Background || s.Background
	switch cmd := s.Cmd.(type) {
	case *syntax.CallExpr:
		return w.simple(s, w.call(cmd))
	case *syntax.DeclClause:
		return w.simple(s, w.declaration(cmd))
	case *syntax.TestClause:
		return w.simple(s, w.test(cmd))
	case *syntax.TimeClause:
		return w.timed(cmd)
	}
	text := w.compound(s.Cmd)
	if len(s.Redirs) > 0 {
		if _, loop := s.Cmd.(*syntax.WhileClause); loop {
			w.hide(message.New("shell.redirected-loop"))
		}
		w.simple(s, Command{})
	}
	return text
}

func (w *walker) compound(cmd syntax.Command) string {
	switch cmd := cmd.(type) {
	case nil:
		return ""
	case *syntax.BinaryCmd:
		return w.binary(cmd)
	case *syntax.Subshell:
		w.Subshell = true
		w.uncertainly(func() { w.statements(cmd.Stmts) })
	case *syntax.IfClause:
		for clause := cmd; clause != nil; clause = clause.Else {
			w.control(clause.Cond, clause.Then)
		}
	case *syntax.WhileClause:
		w.control(cmd.Cond, cmd.Do)
	case *syntax.ForClause:
		w.loop(cmd)
	case *syntax.CoprocClause:
		w.hide(message.New("shell.coprocess"))
	default:
		w.hide(describe(cmd))
		w.descend(cmd)
	}
	return w.source(cmd)
}

func describe(cmd syntax.Command) message.Message {
	switch cmd.(type) {
	case *syntax.Block:
		return message.New("shell.brace-group")
	case *syntax.CaseClause:
		return message.New("shell.case")
	case *syntax.FuncDecl:
		return message.New("shell.function")
	}
	return message.New("shell.arithmetic-command")
}

// descend collects the commands within a construct that is not followed.
func (w *walker) descend(node syntax.Node) {
	syntax.Walk(node, func(inner syntax.Node) bool {
		statement, found := inner.(*syntax.Stmt)
		if found {
			w.uncertainly(func() { w.statement(statement) })
		}
		return !found
	})
}

func (w *walker) binary(cmd *syntax.BinaryCmd) string {
	var left, right string
	if cmd.Op == syntax.AndStmt {
		left, right = w.statement(cmd.X), w.statement(cmd.Y)
	} else {
		if cmd.Op != syntax.OrStmt && w.nesting == 0 {
			w.Piped, w.pipes = true, append(w.pipes, min(int(cmd.OpPos.Offset()), len(w.Source)))
		}
		w.uncertainly(func() { left = w.statement(cmd.X) })
		w.uncertainly(func() { right = w.statement(cmd.Y) })
	}
	return left + " " + cmd.Op.String() + " " + right
}

func (w *walker) control(condition, body []*syntax.Stmt) {
	w.Controlled = true
	w.uncertainly(func() {
		w.statements(condition)
		w.statements(body)
	})
}

func (w *walker) loop(cmd *syntax.ForClause) {
	if over, ok := cmd.Loop.(*syntax.WordIter); ok && !cmd.Select {
		for _, item := range over.Items {
			if substitution, ok := item.Parts[0].(*syntax.CmdSubst); ok && len(item.Parts) == 1 {
				w.substitute(substitution.Stmts)
			} else {
				w.word(item)
			}
		}
		w.checkSpecial(over.Name.Value)
		delete(w.known, over.Name.Value)
		w.Variables = append(w.Variables, Assignment{Name: over.Name.Value})
	} else {
		w.hide(message.New("shell.counting-loop"))
		w.descend(cmd.Loop)
	}
	w.control(nil, cmd.Do)
}

// timed makes the keyword "time" the first word of the command that follows it.
func (w *walker) timed(cmd *syntax.TimeClause) string {
	if cmd.Stmt == nil {
		return w.simple(&syntax.Stmt{}, Command{Words: literalWords("time"), Text: "time"})
	}
	first, keyword := len(w.Commands), "time"
	if cmd.PosixFormat {
		keyword = "time -p"
	}
	text := w.statement(cmd.Stmt)
	if first < len(w.Commands) && len(w.Commands[first].Assignments) > 0 {
		w.hide(message.New("shell.timed-assignment"))
	} else if first < len(w.Commands) {
		c := &w.Commands[first]
		c.Words, c.Text = append(literalWords(keyword), c.Words...), keyword+" "+c.Text
	}
	return keyword + " " + text
}

func (w *walker) nested(walk func()) {
	w.Substitutes, w.Plain = true, false
	w.nesting++
	w.uncertainly(walk)
	w.nesting--
}

func (w *walker) substitute(list []*syntax.Stmt) { w.nested(func() { w.statements(list) }) }
