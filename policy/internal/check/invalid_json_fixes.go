package check

import (
	"slices"
	"strings"
	"unicode"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/message"
)

// syntaxRepairs mend every problem of one cause, since the file loads only when none is left.
func syntaxRepairs(f *config.File, cause jsontree.Cause) []Fix {
	// Where the parser had to guess, a person should look at the result.
	guessed := slices.ContainsFunc(f.Tree.Problems, func(problem jsontree.Problem) bool {
		return problem.Repair == nil || isInnerQuote(f, problem) || hasDoubtfulEscape(f, problem) ||
			problem.Cause == jsontree.UnclosedBracket || problem.Cause == jsontree.UnclosedString
	})
	repair := Fix{ID: "repair", Title: repairTitle(cause), Change: func(d *config.Draft) {
		for _, problem := range f.Tree.Problems {
			if problem.Cause == cause && problem.Repair != nil && !isInnerQuote(f, problem) {
				d.In(f).Splice(*problem.Repair)
			}
		}
	}}
	if cause == jsontree.Comment {
		return []Fix{together("keep-comments", message.New("findingfix.keep-comments"), repair, notesFrom(f)).safeIf(!guessed), repair}
	}
	return []Fix{repair.safeIf(!guessed)}
}

// hasDoubtfulEscape reports whether a string that was not written as JSON has something that JSON
// takes for an escape: the \t of "src\tools\x" may be a tab, and \\server may have lost a backslash.
func hasDoubtfulEscape(f *config.File, problem jsontree.Problem) bool {
	if problem.Cause != jsontree.BadEscape && problem.Cause != jsontree.SingleQuotes && problem.Cause != jsontree.SmartQuotes {
		return false
	}
	n := f.Tree.Root.At(problem.Start)
	if n != nil && n.Key != nil && problem.Start < n.Key.End {
		n = n.Key
	}
	if !n.Is(jsontree.String) {
		return strings.Contains(f.Text, `\`)
	}
	written := f.Text[n.Start:n.End]
	return strings.ContainsFunc(n.Str, unicode.IsControl) || strings.Contains(written, `\\`) && !strings.Contains(written, `:\\`)
}

// notesFrom writes each comment into a key such as "// deny", before the member that it is about.
func notesFrom(f *config.File) Fix {
	root := f.Tree.Root
	if !root.Is(jsontree.Object) {
		return Fix{}
	}
	return Fix{Change: func(d *config.Draft) {
		var members []*jsontree.Node
		notes := map[*jsontree.Node][]string{}
		for _, problem := range f.Tree.Problems {
			if problem.Cause != jsontree.Comment || problem.Repair == nil {
				continue
			}
			member := commented(f, root, problem.Start)
			if notes[member] == nil {
				members = append(members, member)
			}
			notes[member] = append(notes[member], commentText(f.Text[problem.Start:problem.End]))
		}
		for _, member := range members {
			addNote(d.In(f), f, member, notes[member])
		}
	}}
}

// commented finds the member that a comment belongs to, or nil in an empty file. It stays out of
// objects such as env and enabledPlugins, where Claude Code would give a new key a meaning.
func commented(f *config.File, object *jsontree.Node, at int) (member *jsontree.Node) {
	for _, member = range object.Children {
		if at < member.End || !strings.ContainsAny(f.Text[member.End:at], "\r\n") {
			break
		}
	}
	if member.Is(jsontree.Object) && member.Start < at && at < member.End && len(member.Children) > 0 && f.Kind == config.SettingsFile &&
		slices.Contains([]string{"permissions", "sandbox"}, strings.Join(member.Path(), ".")) {
		return commented(f, member, at)
	}
	return member
}

func commentText(comment string) string {
	if inside, isBlock := strings.CutPrefix(comment, "/*"); isBlock {
		return strings.Join(strings.Fields(strings.TrimSuffix(inside, "*/")), " ")
	}
	return strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(comment, "#"), "//"))
}

func addNote(editor *jsontree.Editor, f *config.File, member *jsontree.Node, lines []string) {
	note := jsontree.Field{Name: "//", Value: lines}
	if len(lines) == 1 {
		note.Value = lines[0]
	}
	if member == nil {
		editor.Insert(f.Tree.Root, note)
		return
	}
	// Claude Code keeps only the last of a repeated key when it saves the file.
	if f.Kind != config.OwnFile {
		for note.Name += " " + member.Name(); member.Parent.Get(note.Name) != nil; {
			note.Name = "/" + note.Name
		}
	}
	at, gap := member.Key.Start, " "
	if before := strings.TrimRight(f.Text[:at], " \t"); strings.HasSuffix(before, "\n") {
		gap = f.Text[len(strings.TrimSuffix(before[:len(before)-1], "\r")):at]
	}
	editor.Splice(jsontree.Edit{Start: at, End: at, Text: jsontree.Format(note) + "," + gap})
}

func repairTitle(cause jsontree.Cause) message.Message {
	switch cause {
	case jsontree.Comment:
		return message.New("findingfix.remove-comments")
	case jsontree.TrailingComma:
		return message.New("findingfix.remove-trailing-commas")
	case jsontree.ExtraComma:
		return message.New("findingfix.remove-extra-commas")
	case jsontree.MissingComma:
		return message.New("findingfix.add-commas")
	case jsontree.MissingColon:
		return message.New("findingfix.add-colons")
	case jsontree.SmartQuotes, jsontree.SingleQuotes, jsontree.UnquotedKey:
		return message.New("findingfix.straight-quotes")
	case jsontree.FullWidthSpace, jsontree.UnusualSpace:
		return message.New("findingfix.plain-spaces")
	case jsontree.FullWidthPunctuation:
		return message.New("findingfix.ascii-punctuation")
	case jsontree.BadEscape, jsontree.ControlCharacter:
		return message.New("findingfix.escape")
	}
	return message.New("findingfix.repair")
}
