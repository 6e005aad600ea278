package frontmatter

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sandline/policy/internal/jsontree"
)

func stringAt(text string, start, end int) *jsontree.Node {
	return &jsontree.Node{Kind: jsontree.String, Str: text[start:end], Start: start, End: end}
}

func startsWord(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	return at == 0 || unicode.IsSpace(before)
}

// Commands finds the shell commands that run when the page is used: !`cmd`, and fences marked "!".
func Commands(text string, from int) []*jsontree.Node {
	var commands []*jsontree.Node
	for _, form := range [...]struct{ opening, closing string }{{"!`", "`"}, {"```!", "```"}} {
		for at := from; ; {
			i := strings.Index(text[at:], form.opening)
			if i < 0 {
				break
			}
			mark := at + i
			at = mark + len(form.opening)
			length := strings.Index(text[at:], form.closing)
			if length < 0 || form.closing == "`" && !startsWord(text, mark) {
				continue
			}
			if command := strings.TrimSpace(text[at : at+length]); command != "" {
				start := at + strings.Index(text[at:], command)
				commands = append(commands, stringAt(text, start, start+len(command)))
			}
			at += length + len(form.closing)
		}
	}
	slices.SortFunc(commands, func(a, b *jsontree.Node) int { return a.Start - b.Start })
	return commands
}

// References finds each @path, with a span that leaves out the sign. Memory files pass over code;
// skills and commands do not.
func References(text string, from int, skipCode bool) []*jsontree.Node {
	signs := "@"
	if skipCode {
		signs = "@`"
	}
	var references []*jsontree.Node
	for at := from; ; at++ {
		i := strings.IndexAny(text[min(at, len(text)):], signs)
		if i < 0 {
			return references
		}
		switch at += i; {
		case text[at] == '`':
			at = codeEnd(text, at) - 1
		case startsWord(text, at):
			if n := referenceAt(text, at+1); n.Str != "" {
				references, at = append(references, n), n.End-1
			}
		}
	}
}

func codeEnd(text string, start int) int {
	after := len(text) - len(strings.TrimLeft(text[start:], "`"))
	ticks := text[start:after]
	length := strings.Index(text[after:], ticks)
	if length < 0 || len(ticks) < 3 && strings.Contains(text[after:after+length], "\n\n") {
		return after
	}
	return after + length + len(ticks)
}

func referenceAt(text string, start int) *jsontree.Node {
	if quoted, found := strings.CutPrefix(text[start:], `"`); found {
		if length := strings.IndexAny(quoted, "\"\n"); length > 0 && quoted[length] == '"' {
			return stringAt(text, start+1, start+1+length)
		}
	}
	end := len(text)
	for i, r := range text[start:] {
		if unicode.IsSpace(r) && text[start+i-1] != '\\' {
			end = start + i
			break
		}
	}
	name, _, _ := strings.Cut(text[start:end], "#")
	n := stringAt(text, start, start+len(strings.TrimRight(name, ".,;:!?)]}'\"`*、。")))
	n.Str = strings.ReplaceAll(n.Str, `\ `, " ")
	return n
}
