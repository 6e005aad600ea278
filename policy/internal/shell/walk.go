package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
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
func (w *walker) hide(what string) { w.obstruct(Structure, what) }

// hideWord records an obstacle that leaves the line's structure clear.
func (w *walker) hideWord(what string) { w.obstruct(Arguments, what) }

func (w *walker) obstruct(hidden Hidden, what string) {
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
	}
	return strings.Join(texts, "; ")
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
			w.hide("a redirected loop")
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
		w.hide("a coprocess")
	default:
		w.hide(describe(cmd))
		w.descend(cmd)
	}
	return w.source(cmd)
}

func describe(cmd syntax.Command) string {
	switch cmd.(type) {
	case *syntax.Block:
		return "a group in braces"
	case *syntax.CaseClause:
		return "a case statement"
	case *syntax.FuncDecl:
		return "a function definition"
	}
	return "an arithmetic command"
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
		w.hide("a counting or menu loop")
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
		w.hide("an assignment after time")
	} else if first < len(w.Commands) {
		c := &w.Commands[first]
		c.Words, c.Text = append(literalWords(keyword), c.Words...), keyword+" "+c.Text
	}
	return keyword + " " + text
}

func literalWords(text string) []Word { return literalWordsOf(strings.Fields(text)) }

func literalWordsOf(values []string) []Word {
	words := make([]Word, len(values))
	for i, value := range values {
		words[i] = Word{Raw: value, Value: value}
	}
	return words
}

func (w *walker) call(call *syntax.CallExpr) Command {
	var c Command
	for _, assign := range call.Assigns {
		w.Plain = false
		c.Assignments = append(c.Assignments, w.assignment(assign))
	}
	if len(call.Args) == 0 {
		for _, a := range c.Assignments {
			w.checkSpecial(a.Name)
			w.set(a)
			if !isSafeName(a.Name) {
				w.Variables = append(w.Variables, a)
			}
		}
		if len(c.Assignments) > 1 {
			w.hide("several assignments in a row")
		}
		return Command{}
	}
	for _, arg := range call.Args {
		c.Words = append(c.Words, w.word(arg))
	}
	if c.Core().Words[0].Dynamic {
		w.hide("a computed command name")
	}
	if c.Name() != "[" && slices.ContainsFunc(c.Words, func(word Word) bool { return word.Raw == "=" }) {
		w.hide("an equals sign on its own")
	}
	if c.Text = w.source(call); strings.ContainsAny(c.Text, "\n$") {
		c.Text, c.Written = c.rebuilt(0, 0), c.Text
	}
	return c
}

func (w *walker) assignment(assign *syntax.Assign) Assignment {
	a := Assignment{Name: assign.Name.Value}
	switch {
	case assign.Array != nil || assign.Index != nil:
		w.hide("an array")
		w.descend(assign)
	case assign.Value != nil:
		a.Value = w.assignedValue(assign.Value)
	}
	if assign.Append {
		a.Value = Word{Raw: "$" + a.Name + a.Value.Raw, Dynamic: true}
	}
	return a
}

func (w *walker) set(a Assignment) {
	if w.known == nil {
		w.known = map[string]Word{}
	}
	w.known[a.Name] = a.Value
}

func (w *walker) checkSpecial(name string) {
	if IsLoaderVariable(name) {
		w.hide("a change to " + name)
	}
}

func (w *walker) declaration(clause *syntax.DeclClause) Command {
	c := Command{Words: literalWords(clause.Variant.Value), Text: w.source(clause)}
	for _, assign := range clause.Args {
		text := w.source(assign)
		word := Word{Raw: text, Value: text}
		switch {
		case assign.Name == nil:
			word = w.word(assign.Value)
		case !assign.Naked:
			a := w.assignment(assign)
			if a.Name == "IFS" {
				w.checkSpecial(a.Name)
			}
			word.Value, word.Dynamic = a.Name+"="+a.Value.Value, a.Value.Dynamic
			w.set(a)
		}
		c.Words = append(c.Words, word)
	}
	return c
}

func (w *walker) test(clause *syntax.TestClause) Command {
	syntax.Walk(clause.X, func(node syntax.Node) bool {
		word, found := node.(*syntax.Word)
		if found {
			w.word(word)
		}
		return !found
	})
	return Command{Words: literalWords(w.source(clause)), Text: w.source(clause)}
}

// simple adds a command with the redirections of its statement.
func (w *walker) simple(s *syntax.Stmt, c Command) string {
	for i, redirect := range s.Redirs {
		c.Redirects = append(c.Redirects, w.redirect(redirect))
		switch {
		case i > 0 && s.Redirs[i-1].Hdoc != nil:
			w.hide("a redirection after a here-document")
		case len(c.Words) == 0:
		case s.Cmd.Pos().After(redirect.Pos()):
			c.AfterRedirect = true
		case s.Cmd.End().After(redirect.Pos()):
			w.hide("an argument after a redirection")
			c.Text = c.rebuilt(0, 0)
		}
		if redirect.Hdoc != nil {
			w.checkAfterMarker(redirect)
		}
	}
	if len(c.Words) == 0 && len(c.Redirects) == 0 {
		return ""
	}
	if s.Cmd == nil && len(c.Words) == 0 {
		c.Text = strings.TrimRight(w.source(s), ";& ")
	}
	c.Nested, c.offset = w.nesting > 0, int(s.Pos().Offset())
	w.Commands = append(w.Commands, c)
	return c.Text
}

func (w *walker) checkAfterMarker(r *syntax.Redirect) {
	switch rest := strings.TrimLeft(w.Source[min(int(r.Word.End().Offset()), len(w.Source)):], " \t"); {
	case strings.HasPrefix(rest, "||"), strings.HasPrefix(rest, "&"), strings.HasPrefix(rest, ";"):
		w.hide("a command after a here-document's marker")
	case strings.HasPrefix(rest, "|"):
		w.hideWord("a pipe after a here-document's marker")
	}
}

func (w *walker) redirect(r *syntax.Redirect) Redirect {
	if r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc {
		if !isQuoted(w.source(r.Word)) {
			w.hideWord("a here-document with an unquoted end marker")
			if r.Hdoc != nil && r.Hdoc.Lit() == "" {
				w.hide("expansions in a here-document")
				w.nested(func() { w.descend(r.Hdoc) })
			}
		}
		return Redirect{Access: Feeds}
	}
	if r.N != nil && len(r.N.Value) > 1 {
		w.hide("a descriptor that shells read differently")
	}
	target := w.word(r.Word)
	if r.Op != syntax.WordHdoc && strings.Contains(w.source(r.Word), "$HOME") {
		w.obstruct(VariableValues, "a variable in a redirection")
	}
	descriptor := strings.Trim(target.Value, "0123456789") == ""
	switch {
	case r.Op == syntax.WordHdoc:
		return Redirect{Feeds, target}
	case r.Op == syntax.RdrInOut:
		w.hide("a redirection for both reading and writing")
	case target.Value == "-":
		w.hideWord("a closed descriptor")
		return Redirect{Duplicates, target}
	case (r.Op == syntax.DplOut || r.Op == syntax.DplIn) && descriptor:
		return Redirect{Duplicates, target}
	case r.Op == syntax.RdrIn || r.Op == syntax.DplIn:
		return Redirect{Reads, target}
	case r.Op == syntax.DplOut:
		w.Plain = false
	}
	return Redirect{Writes, target}
}

func isQuoted(marker string) bool { return strings.ContainsAny(marker, `'"\`) }

func (w *walker) nested(walk func()) {
	w.Substitutes, w.Plain = true, false
	w.nesting++
	w.uncertainly(walk)
	w.nesting--
}

func (w *walker) substitute(list []*syntax.Stmt) { w.nested(func() { w.statements(list) }) }
