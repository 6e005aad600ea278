package history

import (
	"maps"
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
	"sandline/policy/internal/transcript"
)

// talkingTools take only words for a person or a model, in which a path does nothing.
var talkingTools = []string{
	"Agent", "Task", "TaskCreate", "TaskUpdate", "TodoWrite", "AskUserQuestion", "ExitPlanMode", "SendMessage",
	"WebSearch",
}

// namedIn gives the part of a call that names the entry's target, or "" if none does.
func (n never) namedIn(s *config.Settings, call *transcript.Call) string {
	subject, named := subjectOf(call), false
	switch kind := fileTool(call.Tool); {
	case kind != "":
		file := fileOf(s, call)
		if pattern, _ := call.Input["pattern"].(string); call.Tool == "Glob" && !n.holds(s, file) {
			dir, _ := call.Input["path"].(string)
			file = absolute(s, absolute(s, call.Dir, dir), pattern)
			file, _, _ = strings.Cut(file, "/*")
		}
		// An edit reads the file too, but Write only replaces it.
		applies := n.Verb == "write" && kind == "Edit" || n.Verb == "read" && call.Tool != "Write"
		subject, named = s.Short(file), applies && n.holds(s, file)
	case call.Tool == "WebFetch":
		named = n.host != "" && n.host.Match(hostOf(subject))
	case call.Tool == "Bash" || call.Tool == "Monitor":
		named = n.isInCommand(s, call)
	case !slices.Contains(talkingTools, call.Tool):
		return n.foundIn(s, call.Dir, call.Input)
	}
	if !named {
		return ""
	}
	return subject
}

// foundIn searches every text of an input whose meaning we do not know, such as an MCP tool's.
func (n never) foundIn(s *config.Settings, dir string, value any) string {
	var parts []any
	switch value := value.(type) {
	case string:
		if n.isIn(s, dir, value) {
			return value
		}
	case []any:
		parts = value
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, value[name])
		}
	}
	for _, part := range parts {
		if found := n.foundIn(s, dir, part); found != "" {
			return found
		}
	}
	return ""
}

func (n never) isInCommand(s *config.Settings, call *transcript.Call) bool {
	dir := call.Dir
	for _, c := range commandsOf(s, call) {
		if operands := c.Operands(); c.Name() == "cd" && len(operands) == 1 {
			dir = absolute(s, dir, operands[0].Value)
		} else if slices.ContainsFunc(n.wordsOf(c), func(word string) bool { return n.isIn(s, dir, word) }) {
			return true
		}
	}
	return false
}

func (n never) holds(s *config.Settings, file string) bool {
	return slices.ContainsFunc(n.Paths, func(e grant.Entry) bool {
		if e.Covers(file) || (grant.Entry{Path: s.Disk.Resolve(e.Path), Glob: e.Glob}).Covers(s.Disk.Resolve(file)) {
			return true
		}
		for dir := range config.Upward(file) {
			if matched, _ := path.Match(dir, e.Pattern()); matched {
				return true // the command holds a wildcard, as in "cat .en*"
			}
		}
		return false
	})
}

// wordsOf gives the words of a command through which it could do what the entry forbids.
func (n never) wordsOf(c shell.Command) []string {
	var words []string
	for _, r := range c.Redirects {
		if r.Access == shell.Writes && n.Verb == "write" || r.Access != shell.Writes && n.Verb != "write" {
			words = append(words, r.Target.Value)
		}
	}
	switch files := c.Core().Files(); {
	case n.Verb != "write":
		return append(words, c.Args()...)
	case len(files.Writes) > 0:
		return append(words, shell.Values(files.Writes)...)
	case c.Core().ReadOnly() || c.Name() == "cat" || c.Name() == "echo":
		return words
	}
	return append(words, c.Args()...)
}

// isIn also looks inside the word, which may be an option's value or a line of another language.
func (n never) isIn(s *config.Settings, dir, word string) bool {
	separators := " \t\n\"'=,;()"
	if n.host != "" {
		separators += "/:@?"
	}
	pieces := append(strings.FieldsFunc(word, func(c rune) bool { return strings.ContainsRune(separators, c) }), word)
	return slices.ContainsFunc(pieces, func(piece string) bool {
		if n.host != "" {
			return n.host.Match(rule.NormalHost(piece))
		}
		// In prose or code a bare word is seldom a path.
		looksLikePath := piece == word || strings.ContainsAny(piece, "/.")
		return piece != "" && piece[0] != '-' && looksLikePath && n.holds(s, absolute(s, dir, strings.TrimPrefix(strings.TrimPrefix(piece, "@"), "file://")))
	})
}
