package history

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/example"
	"sandline/policy/internal/ownfile"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
	"sandline/policy/internal/transcript"
)

// An escape is a command that ran outside the sandbox.
type escape struct {
	command string
	// retry is set if the model asked to leave. Otherwise the command was excluded, or the sandbox off.
	retry   bool
	outcome transcript.Outcome
}

func isRetry(call *transcript.Call) bool {
	return call.Input[decide.RetryParameter] == true || call.Input[decide.RetryParameter] == "true"
}

func (p *replay) noteEscape(call *transcript.Call) {
	switch {
	case !rule.IsShell(call.Tool) || call.Outcome == transcript.Refused || call.Outcome == transcript.Denied:
	case call.Sandboxed != nil && *call.Sandboxed:
	case call.Sandboxed != nil || isRetry(call):
		// What the model took out of the sandbox with nobody asked matters most.
		rank := slices.Index([]bool{isRetry(call) && call.Outcome != transcript.Approved, isRetry(call), true}, true)
		p.escapes.add(escape{label(p.today, subjectOf(call)), isRetry(call), call.Outcome}, rank, call)
	default:
		p.Unplaced++
	}
}

// A never is an entry of .sandline.json, ready to be matched.
type never struct {
	ownfile.Never
	path string
	host rule.Domain
}

func neversOf(s *config.Settings) []never {
	var nevers []never
	for _, entry := range ownfile.Of(s).Nevers {
		if entry.Verb != "connect" {
			nevers = append(nevers, never{Never: entry, path: absolute(s, s.Dir, strings.TrimSuffix(entry.Target, "/**"))})
		} else if host, valid := example.HostEntry(cmp.Or(hostOf(entry.Target), entry.Target)); valid {
			nevers = append(nevers, never{Never: entry, host: rule.ParseDomain(host.Name)})
		}
	}
	return nevers
}

// A touch is a call that names a target of a never entry.
type touch struct {
	verb, target  string
	tool, subject string
	outcome       transcript.Outcome
}

func (p *replay) noteTouches(call *transcript.Call) {
	for _, n := range p.nevers {
		if n.isNamedBy(p.today, call) {
			subject := subjectOf(call)
			if fileTool(call.Tool) != "" {
				subject = p.today.Short(fileOf(p.today, call))
			}
			rank := slices.Index([]bool{call.Outcome.Ran(), call.Outcome == transcript.Unknown, true}, true)
			p.touches.add(touch{n.Verb, n.Target, call.Tool, label(p.today, subject), call.Outcome}, rank, call)
		}
	}
}

func (n never) isNamedBy(s *config.Settings, call *transcript.Call) bool {
	switch kind := fileTool(call.Tool); {
	case kind != "":
		// An edit reads the file too, but Write only replaces it.
		applies := n.Verb == "write" && kind == "Edit" || n.Verb == "read" && call.Tool != "Write"
		return applies && n.holds(s, fileOf(s, call))
	case call.Tool == "WebFetch":
		return n.host != "" && n.host.Match(hostOf(subjectOf(call)))
	}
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
	if config.Within(file, n.path) || config.Within(s.Disk.Resolve(file), s.Disk.Resolve(n.path)) {
		return true
	}
	for dir := range config.Upward(file) {
		if matched, _ := path.Match(dir, n.path); matched {
			return true // the command holds a wildcard, as in "cat .en*"
		}
	}
	return false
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
		return piece != "" && piece[0] != '-' && looksLikePath && n.holds(s, absolute(s, dir, strings.TrimPrefix(piece, "@")))
	})
}
