package decide

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
)

// command judges one simple command, its files included.
func (l *line) command(c shell.Command) outcome {
	restriction := l.restriction(c)
	if restriction.level == denied {
		return restriction
	}
	o := worse(restriction, l.removal(c))
	if l.Obstacle != "" {
		return worse(o, because(unmatched, "allow rules are not tried on a line that cannot be analysed"))
	}
	files := l.files(c)
	if o = worse(o, files); o.level > unmatched {
		return o
	}
	approval := l.approval(c)
	if files.level == harmless && approval.level == ruled {
		return approval
	}
	return worse(approval, files)
}

// restriction finds the deny or ask rule for a command. An exact ask rule beats a wildcard deny,
// except where the rules are searched in a hurry: for the sandbox's approval, or in a tangled line.
func (l *line) restriction(c shell.Command) outcome {
	if c.Text == "" || l.isIdleMove(c) {
		return outcome{}
	}
	if r := l.stageRule(rule.Deny, c); r != nil {
		return byRule(r, "")
	}
	spellings := c.Spellings()
	if l.Obstacle != "" && c.Written != "" {
		spellings = append(spellings, c.Written)
	}
	deny := l.rules[rule.Deny].find("Bash", spellings, anyRule)
	if deny != nil && !l.autoAllows && l.Obstacle == "" && !l.Subshell {
		exact := isExactly(spellings...)
		ask := l.rules[rule.Ask].find("Bash", spellings, exact)
		if ask != nil && l.rules[rule.Deny].find("Bash", spellings, exact) == nil {
			o := byRule(ask, "")
			o.Text += ", and being exact it beats the deny rule " + deny.Text
			return o
		}
	}
	if deny != nil {
		return byRule(deny, "")
	}
	if ask := l.rules[rule.Ask].find("Bash", spellings, anyRule); ask != nil {
		return byRule(ask, "")
	}
	return outcome{}
}

// approval looks for what lets one command run, its files aside.
func (l *line) approval(c shell.Command) outcome {
	if hazard := c.Hazard(); hazard != "" {
		return because(unmatched, hazard+", so only an exact rule for the whole line approves it")
	}
	if l.isIdleMove(c) {
		return because(ruled, "it stays in the same folder")
	}
	if r := l.allowRule(c); r != nil {
		return byRule(r, "")
	}
	var o outcome
	switch {
	case runsGit(c) && l.mayFakeRepository():
		return because(unmatched, "git could take this folder for a bare repository and run its hooks")
	case l.evadesReadRules(c):
		return because(unmatched, "the files that xargs passes on cannot be held against the Read rules")
	case c.ReadOnly() && !l.takesUncheckedOutput(c):
		o = because(harmless, c.Core().Name()+" is a read-only command")
	case l.acceptsEdits() && c.EditsFiles():
		o = bySetting(harmless, l.Call.Mode+" mode allows simple file commands", l.modeSource(l.Call.Mode))
	default:
		return because(unmatched, "no rule allows "+describe(c))
	}
	if !l.Plain && !l.sandboxed {
		return because(unmatched, "outside the sandbox only a line of plain words is approved unasked, and no rule allows "+describe(c))
	}
	return o
}

// evadesReadRules reports whether the command reads files named by its input while any Read rule,
// whatever its path, restricts reading.
func (l *line) evadesReadRules(c shell.Command) bool {
	return (l.rules[rule.Deny].namesRead || l.rules[rule.Ask].namesRead) && c.Core().ReadsFedPaths()
}

// takesUncheckedOutput reports whether an argument holds output, in a line that is not all read-only.
func (l *line) takesUncheckedOutput(c shell.Command) bool {
	return slices.ContainsFunc(c.Words, func(w shell.Word) bool { return w.Dynamic && strings.Contains(w.Value, "$(") }) &&
		!l.allReadOnly()
}

// findGitFiles reports whether the start folder has, or the line gives it, the files of a git folder.
func (l *line) findGitFiles() bool {
	dir := l.settings.Dir
	if l.settings.Repository.Root != dir && l.settings.Disk.Exists(dir+"/HEAD") {
		return true
	}
	return slices.ContainsFunc(l.Commands, func(c shell.Command) bool {
		return slices.ContainsFunc(c.Core().Files().Writes, func(w shell.Word) bool {
			first, _, _ := strings.Cut(strings.TrimPrefix(w.Value, "./"), "/")
			return shell.Among(first, "HEAD objects refs hooks")
		})
	})
}

// describe adds no quotes and never cuts a word, either of which could keep a secret from being masked.
func describe(c shell.Command) string {
	if len(c.Words) == 0 {
		return "a bare redirection"
	}
	const limit = 60
	text, _, cut := strings.Cut(c.Text, "\n")
	if cut || len(text) > limit {
		text = c.Words[0].Raw + " …"
	}
	return text
}

func (l *line) allowRule(c shell.Command) *config.Rule {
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

func (l *line) firstAllowing(c shell.Command, filter func(*config.Rule) bool) *config.Rule {
	for _, text := range c.AllowSpellings() {
		for r := range l.rules[rule.Allow].matching("Bash", text) {
			if filter(r) && !l.setsAside(r) && !r.Command.ClimbsOut(text) {
				return r
			}
		}
	}
	return nil
}

// stageRule finds a rule that spells out the command's whole stage of a pipeline, as in "make 2>&1".
func (l *line) stageRule(effect rule.Effect, c shell.Command) *config.Rule {
	if c.Stage == "" || c.Stage == c.Text || slices.ContainsFunc(c.Redirects, func(r shell.Redirect) bool { return r.Access == shell.Writes }) {
		return nil
	}
	return l.rules[effect].find("Bash", []string{c.Stage}, isExactly(c.Stage))
}
