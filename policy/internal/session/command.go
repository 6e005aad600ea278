package session

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sandline/policy/internal/config"
	"sandline/policy/internal/ownfile"
	"sandline/policy/internal/shelltree"
)

// typedIn reads the line of a command, which Claude Code ends with: eval 'TYPED' && pwd -P >| FILE
func typedIn(line string) (typed string, isCommand bool, err error) {
	file, err := shelltree.Parse(line)
	if err != nil || len(file.Stmts) == 0 {
		return "", false, err
	}
	whole, ok := file.Stmts[len(file.Stmts)-1].Cmd.(*syntax.BinaryCmd)
	if !ok || !slices.Equal(wordsOf(whole.Y.Cmd), []string{"pwd", "-P"}) {
		return "", false, nil
	}
	before := whole.X.Cmd
	if list, ok := before.(*syntax.BinaryCmd); ok {
		before = list.Y.Cmd
	}
	if words := wordsOf(before); len(words) == 2 && words[0] == "eval" {
		typed = words[1]
	}
	return typed, true, nil
}

// snapshotFileIn gives the file that a script for a snapshot of the shell is to write.
func snapshotFileIn(script string) string {
	for line := range strings.Lines(script) {
		if value, found := strings.CutPrefix(strings.TrimSpace(line), "SNAPSHOT_FILE="); found {
			if words := literalWords(value); len(words) == 1 {
				return words[0]
			}
			break
		}
	}
	return ""
}

// CommandNames lists the "command:PREFIX" names of the grants that a line gets. It must be one
// command and nothing else, or whatever stood beside it would get them too.
func CommandNames(s *config.Settings, line string) (names []string) {
	own := ownfile.Of(s)
	var given []string
	for _, g := range ownfile.Grants(s) {
		given = append(given, g.For)
	}
	for _, secret := range own.Secrets {
		given = append(given, secret.For)
	}
	for _, name := range given {
		prefix, forCommand := strings.CutPrefix(name, "command:")
		if !forCommand || slices.Contains(names, name) {
			continue
		}
		words, wanted := literalWords(line), literalWords(prefix)
		if len(wanted) > 0 && len(words) >= len(wanted) && slices.Equal(words[:len(wanted)], wanted) {
			names = append(names, name)
		}
	}
	return names
}

// literalWords gives the words of a line that is one plain command, or nil. Its only redirection may
// be 2>&1, which models add by habit.
func literalWords(line string) []string {
	file, err := shelltree.Parse(line)
	if err != nil || len(file.Stmts) != 1 || file.Stmts[0].Background || slices.ContainsFunc(file.Stmts[0].Redirs, func(r *syntax.Redirect) bool {
		return r.Op != syntax.DplOut || r.Word.Lit() != "1"
	}) {
		return nil
	}
	return wordsOf(file.Stmts[0].Cmd)
}

// wordsOf gives nil unless the command is a call that sets no variable and expands nothing.
func wordsOf(command syntax.Command) (words []string) {
	call, ok := command.(*syntax.CallExpr)
	if !ok || len(call.Assigns) > 0 {
		return nil
	}
	for _, arg := range call.Args {
		var word strings.Builder
		if !addLiterals(&word, arg.Parts, "") {
			return nil
		}
		words = append(words, word.String())
	}
	return words
}

// addLiterals takes the quotes off. A backslash escapes only the characters in escapable, or all if that is empty.
func addLiterals(to *strings.Builder, parts []syntax.WordPart, escapable string) bool {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			for i, text := 0, part.Value; i < len(text); i++ {
				if text[i] == '\\' && i+1 < len(text) && (escapable == "" || strings.IndexByte(escapable, text[i+1]) >= 0) {
					i++
				}
				to.WriteByte(text[i])
			}
		case *syntax.SglQuoted:
			if to.WriteString(part.Value); part.Dollar {
				return false
			}
		case *syntax.DblQuoted:
			if !addLiterals(to, part.Parts, "$`\"\\") {
				return false
			}
		default:
			return false
		}
	}
	return true
}
