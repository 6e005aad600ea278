package decide

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
)

// line is the deciding of one Bash call.
type line struct {
	*trial
	*shell.Script
	// moves counts the cd commands, and dir is where the last one walked so far leads.
	moves int
	dir   string
	// leaves is set if some cd leads to another folder than the start folder.
	leaves    bool
	sandboxed bool
}

func (t *trial) bash() Verdict {
	l := &line{trial: t, dir: t.settings.Dir}
	l.Script = shell.Parse(t.text("command"), t.place())
	l.surveyMoves()
	var sandboxReason Reason
	l.sandboxed, sandboxReason = l.placement()

	outcomes := make([]outcome, len(l.Commands))
	for i, c := range l.Commands {
		outcomes[i] = l.command(c)
	}
	whole := l.wholeLine()
	worst := whole
	for _, o := range outcomes {
		worst = worse(worst, o)
	}
	approval, approved := l.approveWhole(worst)
	if approved {
		worst = approval
	} else if len(outcomes) == 0 && whole.Text == "" {
		worst = because(harmless, "it runs no command")
	} else if worst.Text == "" {
		worst = outcomes[0]
	}

	var v Verdict
	v.Decision, v.Because = t.settle(worst)
	if len(outcomes) > 1 {
		for i, o := range outcomes {
			if approved {
				o = approval
			}
			decision, reasons := t.settle(o)
			v.Parts = append(v.Parts, Part{l.Commands[i].Text, decision, reasons})
		}
	}
	if v.Decision == Allow {
		v.addReasonsOfParts()
	}
	if v.Sandboxed = l.sandboxed && v.Decision != Deny; v.Decision != Deny {
		v.Because = append(v.Because, sandboxReason)
	}
	return v
}

// addReasonsOfParts is for an allowed call, where no one part decides.
func (v *Verdict) addReasonsOfParts() {
	var reasons []Reason
	for _, part := range v.Parts {
		if !slices.Contains(reasons, part.Because[0]) {
			reasons = append(reasons, part.Because[0])
		}
	}
	if !slices.Contains(reasons, v.Because[0]) {
		reasons = append(v.Because, reasons...)
	}
	v.Because = reasons
}

// isExactly accepts the rules that spell the text out, with or without ":*".
func isExactly(texts ...string) func(*config.Rule) bool {
	return func(r *config.Rule) bool {
		return r.Command.Form != rule.Wildcard && slices.Contains(texts, r.Command.Text)
	}
}

// wholeLine judges what concerns the line rather than one command. It may find nothing to say.
func (l *line) wholeLine() outcome {
	source := []string{l.Source}
	if r := l.rules[rule.Deny].find("Bash", source, isExactly(l.Source)); r != nil {
		return byRule(r, "")
	}
	if len(l.Commands) > 1 && (l.Piped || l.Obstacle != "") {
		if r := l.rules[rule.Deny].find("Bash", []string{l.Joined}, spansCommands(l.Commands)); r != nil {
			return byRule(r, "")
		}
	}
	if r := l.rules[rule.Ask].find("Bash", source, isExactly(l.Source)); r != nil {
		return byRule(r, "")
	}
	switch {
	case (l.Obstacle != "" || l.Subshell) && l.blockReads.Set() && !l.sandboxed:
		return bySetting(blocked, "what it reads cannot be checked, and reads outside are blocked", l.blockReads)
	case l.Obstacle != "":
		return because(unmatched, "Claude Code cannot analyse it, because of "+l.Obstacle)
	case l.Subshell:
		return because(doubted, "a group in parentheses is not matched against allow rules")
	case l.Background:
		return because(doubted, "a command started with & keeps running unchecked")
	case len(l.Variables) > 0:
		return because(unmatched, "it sets the variable "+l.Variables[0].Name+", which could change what a command does")
	case l.moves > 1:
		return because(doubted, "it changes folder more than once")
	case l.leaves && slices.ContainsFunc(l.Commands, runsGit):
		return because(doubted, "it changes folder and runs git, which could run that folder's hooks")
	case l.Counted && l.leavesSandbox:
		return because(unmatched, "no rule covers a for loop")
	}
	return outcome{}
}

func runsGit(c shell.Command) bool {
	args := c.Core().Args()
	return len(args) > 0 && (args[0] == "git" || args[0] == "xargs" && slices.Contains(args, "git"))
}

// spansCommands accepts the rules that the first command alone does not match.
func spansCommands(commands []shell.Command) func(*config.Rule) bool {
	return func(r *config.Rule) bool { return !r.Command.Match(commands[0].Text) }
}

// approveWhole looks for what approves the line as a whole, whatever its commands lack.
func (l *line) approveWhole(worst outcome) (outcome, bool) {
	if l.autoAllows && worst.level > ruled && worst.level <= blocked && l.autoAllowable() {
		return bySetting(harmless, "autoAllowBashIfSandboxed approves commands that run in the sandbox", l.autoAllow), true
	}
	if worst.level > ruled && worst.level <= unmatched && (!l.Piped || l.Obstacle != "") {
		if r := l.rules[rule.Allow].find("Bash", []string{l.Source}, isExactly(l.Source)); r != nil && (l.Obstacle == "" || r.Command.Form == rule.Exact) {
			return byRule(r, "the whole line"), true
		}
	}
	return outcome{}, false
}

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
	if len(c.Words) == 0 || l.isIdleMove(c) {
		return outcome{}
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
	case c.ReadOnly():
		o = because(harmless, "it is a read-only command")
	case l.acceptsEdits() && c.EditsFiles():
		o = bySetting(harmless, l.Call.Mode+" mode allows simple file commands", l.modeSource(l.Call.Mode))
	default:
		return because(unmatched, "no rule allows "+describe(c))
	}
	if !l.Plain && !l.sandboxed {
		return because(unmatched, "outside the sandbox only a line of plain words is approved unasked, and no rule allows "+describe(c))
	}
	if l.Counted && !c.Nested && slices.ContainsFunc(l.Commands, func(c shell.Command) bool { return !c.ReadOnly() }) {
		return because(unmatched, "a line with a for loop is read-only wholly or not at all, and no rule allows "+describe(c))
	}
	return o
}

// mayFakeRepository reports whether the start folder has, or the line gives it, the files of a git folder.
func (l *line) mayFakeRepository() bool {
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
	return l.rules[rule.Allow].find("Bash", c.AllowSpellings(), func(r *config.Rule) bool { return !l.setsAside(r) })
}

// isIdleMove recognises "cd /the/start/folder", which Claude Code drops from a line.
func (l *line) isIdleMove(c shell.Command) bool {
	return len(c.Words) == 2 && c.Text == "cd "+l.settings.Dir
}

func (l *line) surveyMoves() {
	for _, c := range l.Commands {
		if core := c.Core(); shell.Among(core.Name(), "cd pushd popd") && !l.isIdleMove(c) {
			l.moves++
			l.leaves = l.leaves || len(core.Words) != 2 || core.Name() != "cd" ||
				l.absolute(l.settings.Dir, core.Words[1].Value) != l.settings.Dir
		}
	}
}
