package check

import (
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/program"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
	"sandline/policy/message"
)

// withoutStraySpaces gives the rule less the spaces that keep it from matching, or "" if none does.
func withoutStraySpaces(r *config.Rule) string {
	if !strings.ContainsAny(r.Content, " \t") {
		return ""
	}
	written := r.Text[strings.IndexByte(r.Text, '(')+1 : len(r.Text)-1]
	meant := strings.Trim(written, " \t")
	switch r.Kind {
	case rule.OnCommand:
		if prefix, found := strings.CutSuffix(meant, " : *"); found {
			meant = prefix + " *"
		}
		if meant == written || r.Command.Match(example.Probe.Command(rule.Parse(r.Tool+"("+meant+")", r.Effect).Command)) {
			return ""
		}
	case rule.OnPath:
		names := strings.Split(meant, "/")
		for i, name := range names {
			names[i] = strings.Trim(name, " \t")
		}
		if meant = strings.Join(names, "/"); meant == strings.TrimRight(written, " ") { // spaces at the end are dropped
			return ""
		}
	default:
		return ""
	}
	if meant == "" {
		return ""
	}
	return r.Tool + "(" + meant + ")"
}

// isBareProgram reports whether a deny or ask rule names a program that nobody runs without arguments,
// and no other rule covers it with them.
func (p *pass) isBareProgram(r *config.Rule) bool {
	name := r.Command.Text
	if r.Effect == rule.Allow || !isLiveCommand(r) || r.Command.Form != rule.Exact || strings.ContainsAny(name, " /|&;:$<>(){") {
		return false
	}
	worksBare := program.Named(program.Name(name)).Is(program.Interprets|program.Inert) ||
		shell.OneOf(name, "env", "printenv", "set", "export", "declare", "history", "make", "just", "task", "yarn", "mount",
			"top", "htop", "reboot", "halt", "poweroff", "logout", "exit", "clear")
	return !worksBare && !p.engine.Restricts(name+" "+exampleName)
}

// commandFlaw spots patterns written in the belief that they are regular expressions, lists or shell.
func commandFlaw(pattern rule.Command, effect rule.Effect) (why message.Message, meant []string) {
	text, word := pattern.Text, firstWord(pattern.Text)
	isOpen := pattern.Form != rule.Exact
	isQuoted := strings.ContainsAny(text, `"'`)
	switch {
	case looksLikeRegexp(text):
		return message.New("finding.why-regexp"), []string{strings.TrimSuffix(strings.ReplaceAll(strings.TrimPrefix(text, "^"), ".*", "*"), "$")}
	case strings.Contains(word, "|") && !isQuoted && word[0] != '*':
		return message.New("finding.why-alternatives"), nil
	case strings.Contains(text, "*, ") && !isQuoted:
		patterns := strings.Split(text, ", ")
		if pattern.Form == rule.Prefix {
			patterns[len(patterns)-1] += ":*"
		}
		return message.New("finding.why-list"), patterns
	case pattern.Form == rule.Wildcard && (strings.HasSuffix(text, ": *") && text == word+" *" || strings.HasSuffix(text, ":**") && text == word):
		return message.New("finding.why-colon"), []string{strings.TrimRight(text, ": *") + " *"}
	case isOpen && strings.HasPrefix(text, ">"), effect != rule.Allow && pattern.Form == rule.Wildcard && !isQuoted && hasRedirection(text):
		return message.New("finding.why-redirection"), nil
	case effect == rule.Allow && isOpen && !isQuoted && (strings.Contains(text, " && ") || strings.Contains(text, " | ") || strings.Contains(text, "; ")):
		return message.New("finding.why-chain"), nil
	}
	return why, nil
}

// looksLikeRegexp spares the patterns in which ".*" means what it says: "mkfs.*", "rm .*".
func looksLikeRegexp(pattern string) bool {
	name, found := strings.CutSuffix(pattern, ".*")
	switch {
	case strings.HasPrefix(pattern, "^"):
		return true
	case !found || name == "" || strings.ContainsAny(strings.TrimSuffix(name, " "), " /*"):
		return false
	case strings.HasSuffix(name, " "):
		return !shell.OneOf(name[:len(name)-1], "rm", "ls", "cat", "cp", "mv", "chmod", "chown", "head", "tail", "less", "source", "cd")
	}
	return !shell.OneOf(name, "mkfs", "fsck", "mount", "python3", "python2", "pip3")
}

// hasRedirection leaves out a process substitution, which stays in the command that rules see, and
// the arrows and comparisons that may stand inside an argument.
func hasRedirection(pattern string) bool {
	pattern = strings.NewReplacer("<(", "", ">(", "", "->", "", "=>", "", ">=", "", "<=", "").Replace(pattern)
	return strings.ContainsAny(pattern, "<>") && !strings.Contains(pattern, "(") && !strings.Contains(pattern, "|")
}
