package decide

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/release"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
	"sandline/policy/message"
)

// command judges one simple command, its files included.
func (l *commandLine) command(c shell.Command) outcome {
	restriction := l.restriction(c)
	if restriction.level == denied {
		return restriction
	}
	o := worse(restriction, l.removal(c))
	if l.Obstructed() {
		return worse(o, because(unmatched, message.New("decide.not-analysed")))
	}
	files := l.files(c)
	if files.level == denied && l.autoAllowSkipsPathRules() {
		files.level = unmatched
	}
	if o = worse(o, files); o.level > unmatched {
		return o
	}
	approval := l.approval(c)
	if files.level == allowedWithoutRule && approval.level == allowedByRule {
		return approval
	}
	return worse(approval, files)
}

// restriction finds the deny or ask rule for a command. An exact ask rule beats a wildcard deny,
// except under auto-allow and in a line that cannot be analysed, where deny rules are tried first.
func (l *commandLine) restriction(c shell.Command) outcome {
	if c.Text == "" || l.isNoOpCd(c) {
		return outcome{}
	}
	if r := l.stageRule(rule.Deny, c); r != nil {
		return byRule(r)
	}
	spellings := l.restrictedSpellings(c)
	deny := l.rules[rule.Deny].find("Bash", spellings, anyRule)
	if deny != nil && !l.autoAllows && !l.Obstructed() && !l.Subshell {
		exact := isExactly(spellings...)
		ask := l.rules[rule.Ask].find("Bash", spellings, exact)
		if ask != nil && l.rules[rule.Deny].find("Bash", spellings, exact) == nil {
			return byRuleSaying(ask, message.New("decide.exact-ask", message.Text("rule", ask.Text), message.Text("deny", deny.Text)))
		}
	}
	if deny != nil {
		return byRule(deny)
	}
	if ask := l.rules[rule.Ask].find("Bash", spellings, anyRule); ask != nil {
		return byRule(ask)
	}
	return outcome{}
}

// approval looks for what lets one command run, its files aside.
func (l *commandLine) approval(c shell.Command) outcome {
	if hazard := c.Hazard(); !hazard.IsZero() {
		return because(unmatched, message.New("decide.hazard", message.Part("hazard", hazard)))
	}
	if l.isNoOpCd(c) {
		return because(allowedByRule, message.New("decide.same-folder"))
	}
	if r := l.allowRule(c); r != nil {
		return byRule(r)
	}
	var o outcome
	switch {
	case runsGit(c) && l.mayFakeRepository():
		return because(unmatched, message.New("decide.bare-repository"))
	case l.evadesReadRules(c):
		return because(unmatched, message.New("decide.xargs-files"))
	case c.ReadOnly() && !l.takesUncheckedOutput(c):
		o = because(allowedWithoutRule, message.New("decide.read-only", message.Text("program", c.Core().Name())))
	case l.acceptsEdits() && c.EditsFiles():
		o = bySetting(allowedWithoutRule, message.New("decide.file-command", message.Text("mode", l.Call.Mode)), l.modeSource(l.Call.Mode))
	default:
		return because(unmatched, message.New("decide.no-rule-for", message.Part("subject", describe(c))))
	}
	if !l.Plain && !l.sandboxed && (l.has(release.ReadOnlyNeedsPlainLine) || strings.Contains(l.Source, "$?")) {
		return because(unmatched, message.New("decide.not-plain", message.Part("subject", describe(c))))
	}
	return o
}

// evadesReadRules reports whether the command reads files named by its input while any Read rule,
// whatever its path, restricts reading.
func (l *commandLine) evadesReadRules(c shell.Command) bool {
	return (l.rules[rule.Deny].namesRead || l.rules[rule.Ask].namesRead) && l.has(release.XargsMeetsReadRules) &&
		c.Core().ReadsFedPaths()
}

// takesUncheckedOutput reports whether an argument holds output, in a line that is not all read-only.
func (l *commandLine) takesUncheckedOutput(c shell.Command) bool {
	return slices.ContainsFunc(c.Words, func(w shell.Word) bool { return w.Dynamic && strings.Contains(w.Value, "$(") }) &&
		!l.allReadOnly()
}

// findGitFiles reports whether the start folder has, or the line gives it, the files of a git folder.
func (l *commandLine) findGitFiles() bool {
	dir := l.Dir
	if l.settings.Repository.Root != dir && l.settings.Disk.Exists(dir+"/HEAD") {
		return true
	}
	return slices.ContainsFunc(l.Commands, func(c shell.Command) bool {
		return slices.ContainsFunc(c.Core().Files().Writes, func(w shell.Word) bool {
			first, _, _ := strings.Cut(strings.TrimPrefix(w.Value, "./"), "/")
			return shell.OneOf(first, "HEAD", "objects", "refs", "hooks")
		})
	})
}

// describe adds no quotes and never cuts a word, either of which could keep a secret from being masked.
func describe(c shell.Command) message.Message {
	if len(c.Words) == 0 {
		return message.New("decide.bare-redirection")
	}
	const limit = 60
	text, _, cut := strings.Cut(c.Text, "\n")
	if cut || len(text) > limit {
		text = c.Words[0].Raw + " …"
	}
	return message.Verbatim(text)
}

func (l *commandLine) allowRule(c shell.Command) *config.Rule {
	if len(c.Words) == 0 || c.AfterRedirect {
		return nil
	}
	if r := l.stageRule(rule.Allow, c); r != nil {
		return r
	}
	if r := l.firstAllowing(c, anyRule); r != nil {
		return r
	}
	if inner, found := c.UnderXargs(); found && !l.evadesReadRules(c) {
		return l.firstAllowing(inner, func(r *config.Rule) bool { return r.Command.Form != rule.Exact })
	}
	return nil
}

func (l *commandLine) firstAllowing(c shell.Command, filter func(*config.Rule) bool) *config.Rule {
	for _, text := range c.AllowSpellings() {
		for r := range l.rules[rule.Allow].matching("Bash", text) {
			if filter(r) && !l.ignoredInAutoMode(r) && !r.Command.ClimbsOut(text) {
				return r
			}
		}
	}
	return nil
}

// stageRule finds a rule that spells out the command's whole stage of a pipeline, as in "make 2>&1".
func (l *commandLine) stageRule(effect rule.Effect, c shell.Command) *config.Rule {
	if c.Stage == "" || c.Stage == c.Text || slices.ContainsFunc(c.Redirects, func(r shell.Redirect) bool { return r.Access == shell.Writes }) {
		return nil
	}
	return l.rules[effect].find("Bash", []string{c.Stage}, isExactly(c.Stage))
}
