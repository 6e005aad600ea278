package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sandline/policy/message"
)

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
			w.hide(message.New("shell.assignments"))
		}
		return Command{}
	}
	for _, arg := range call.Args {
		c.Words = append(c.Words, w.word(arg))
	}
	if c.Core().Words[0].Dynamic {
		w.hide(message.New("shell.computed-name"))
	}
	if c.Name() != "[" && slices.ContainsFunc(c.Words, func(word Word) bool { return word.Raw == "=" }) {
		w.hide(message.New("shell.lone-equals"))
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
		w.hide(message.New("shell.array"))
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
	if IsLoaderVariable(name) || OneOf(name, "LANG", "LC_ALL") {
		w.hide(message.New("shell.changes-variable", message.Text("name", name)))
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
	var joined string // in Script.Joined, arguments after a redirection are lost
	for i, redirect := range s.Redirs {
		c.Redirects = append(c.Redirects, w.redirect(redirect))
		switch {
		case i > 0 && s.Redirs[i-1].Hdoc != nil:
			w.hide(message.New("shell.redirect-after-document"))
		case len(c.Words) == 0:
		case s.Cmd.Pos().After(redirect.Pos()):
			c.AfterRedirect = true
		case s.Cmd.End().After(redirect.Pos()):
			w.hide(message.New("shell.argument-after-redirect"))
			c.Text = c.rebuilt(0, 0)
			joined = cmp.Or(joined, strings.TrimSpace(w.between(s.Cmd.Pos(), redirect.Pos())))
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
	return cmp.Or(joined, c.Text)
}
