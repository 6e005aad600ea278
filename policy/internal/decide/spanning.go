package decide

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/release"
	"sandline/policy/internal/rule"
)

// spanningRule finds a deny or ask rule that matches the joined commands, but not the first of them
// alone, such as Bash(curl * | sh). Claude Code tries such rules only on some lines.
func (l *commandLine) spanningRule(whole outcome, parts []outcome) outcome {
	if len(l.Commands) == 0 {
		return outcome{}
	}
	find := func(effect rule.Effect) *config.Rule {
		return l.rules[effect].find("Bash", []string{l.Joined}, func(r *config.Rule) bool { return !r.Command.Match(l.Commands[0].Text) })
	}
	deny, ask := find(rule.Deny), find(rule.Ask)
	if deny == nil && ask == nil {
		return outcome{}
	}
	approved := !slices.ContainsFunc(parts, func(o outcome) bool { return o.level >= unmatched })
	tried := l.Obstructed() && len(l.Commands) > 1 ||
		l.has(release.DenySeesNestedCommands) && (l.Obstructed() || l.autoAllows || approved && whole.level >= needsToolRule || l.asksAboutFiles(parts))
	piped := l.Piped && !approved
	switch {
	case deny != nil && (tried || piped && l.has(release.DenySeesNestedCommands)):
		return byRule(deny)
	case ask != nil && (tried || piped && (l.has(release.DenySeesNestedCommands) || ask.Command.Form == rule.Exact)):
		return byRule(ask)
	}
	return outcome{}
}

// asksAboutFiles reports whether a command needs approval for a file that it names. One that merely
// matches no rule does not count.
func (l *commandLine) asksAboutFiles(parts []outcome) bool {
	for i, o := range parts {
		if o.level > unmatched || o.level == unmatched && !l.acceptsEdits() && len(l.Commands[i].Core().Files().Writes) > 0 {
			return true
		}
	}
	return false
}
