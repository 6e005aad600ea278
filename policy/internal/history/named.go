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

// A mention is a path or a host that a call names.
type mention struct {
	// text is the part of the call to show for it.
	text string
	// name is an absolute path or a host, and resolved is where the path leads.
	name, resolved string
}

// A mentionFinder lists what one call names in a way that would break a never entry with the verb.
// That is the same for all such entries, so a call is taken apart once for them all.
type mentionFinder struct {
	*config.Settings
	verb  string
	found []mention
}

func mentionsIn(s *config.Settings, call *transcript.Call, commands []shell.Command, verb string) []mention {
	f := mentionFinder{Settings: s, verb: verb}
	switch kind := fileTool(call.Tool); {
	case kind != "":
		// An edit reads the file too, but Write only replaces it.
		if verb == "write" && kind == "Edit" || verb == "read" && call.Tool != "Write" {
			f.inFileTool(call)
		}
	case call.Tool == "WebFetch":
		if address := subjectOf(call); verb == "connect" {
			return []mention{{text: address, name: hostOf(address)}}
		}
	case call.Tool == "Bash" || call.Tool == "Monitor":
		f.inCommands(subjectOf(call), call.Dir, commands)
	case !slices.Contains(talkingTools, call.Tool):
		f.inValue(call.Dir, call.Input)
	}
	return f.found
}

func (f *mentionFinder) addFile(text, file string) {
	f.found = append(f.found, mention{text, file, f.Disk.Resolve(file)})
}

func (f *mentionFinder) inFileTool(call *transcript.Call) {
	file := fileOf(f.Settings, call)
	f.addFile(f.Short(file), file)
	if pattern, _ := call.Input["pattern"].(string); call.Tool == "Glob" {
		dir, _ := call.Input["path"].(string)
		file, _, _ = strings.Cut(absolute(f.Settings, absolute(f.Settings, call.Dir, dir), pattern), "/*")
		f.addFile(f.Short(file), file)
	}
}

// inValue searches every text of an input whose meaning we do not know, such as an MCP tool's.
func (f *mentionFinder) inValue(dir string, value any) {
	switch value := value.(type) {
	case string:
		f.inWord(value, dir, value)
	case []any:
		for _, item := range value {
			f.inValue(dir, item)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			f.inValue(dir, value[name])
		}
	}
}

func (f *mentionFinder) inCommands(line, dir string, commands []shell.Command) {
	for _, c := range commands {
		if operands := c.Operands(); c.Name() == "cd" && len(operands) == 1 {
			dir = absolute(f.Settings, dir, operands[0].Value)
			continue
		}
		for _, word := range wordsOf(c, f.verb) {
			f.inWord(line, dir, word)
		}
	}
}

// wordsOf gives the words of a command through which it could do what the verb says.
func wordsOf(c shell.Command, verb string) []string {
	var words []string
	for _, r := range c.Redirects {
		if r.Access == shell.Writes && verb == "write" || r.Access != shell.Writes && verb != "write" {
			words = append(words, r.Target.Value)
		}
	}
	switch files := c.Core().Files(); {
	case verb != "write":
		return append(words, c.Args()...)
	case len(files.Writes) > 0:
		return append(words, shell.Values(files.Writes)...)
	case c.Core().ReadOnly() || c.Name() == "cat" || c.Name() == "echo":
		return words
	}
	return append(words, c.Args()...)
}

// inWord also looks inside the word, which may be an option's value or a line of another language.
func (f *mentionFinder) inWord(text, dir, word string) {
	separators := " \t\n\"'=,;()"
	if f.verb == "connect" {
		separators += "/:@?"
	}
	pieces := append(strings.FieldsFunc(word, func(c rune) bool { return strings.ContainsRune(separators, c) }), word)
	for _, piece := range slices.Compact(pieces) {
		// In prose or code a bare word is seldom a path.
		looksLikePath := piece == word || strings.ContainsAny(piece, "/.")
		if f.verb == "connect" {
			f.found = append(f.found, mention{text: text, name: rule.NormalHost(piece)})
		} else if piece != "" && piece[0] != '-' && looksLikePath {
			f.addFile(text, absolute(f.Settings, dir, strings.TrimPrefix(strings.TrimPrefix(piece, "@"), "file://")))
		}
	}
}

// isNamedBy takes a mention that was found for the entry's own verb.
func (n never) isNamedBy(m mention) bool {
	if n.host != "" {
		return n.host.Match(m.name)
	}
	for i, e := range n.Paths {
		if e.Covers(m.name) || n.resolved[i].Covers(m.resolved) || mayExpandTo(m.name, e) {
			return true
		}
	}
	return false
}

// mayExpandTo is for a command that holds a wildcard, as in "cat .en*".
func mayExpandTo(file string, e grant.Entry) bool {
	if !strings.ContainsAny(file, `*?[\`) {
		return false
	}
	for dir := range config.Upward(file) {
		if matched, _ := path.Match(dir, e.Pattern()); matched {
			return true
		}
	}
	return false
}
