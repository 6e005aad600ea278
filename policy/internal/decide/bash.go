package decide

import (
	"slices"
	"sync"

	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
)

// line is the deciding of one Bash call.
type line struct {
	*trial
	*shell.Script
	moves
	// These look at every command, and so are worked out once.
	mayFakeRepository, allReadOnly func() bool
	sandboxed                      bool
}

func (t *trial) bash() Verdict {
	l := &line{trial: t}
	l.Script = shell.Parse(t.text("command"), t.place())
	l.mayFakeRepository = sync.OnceValue(l.findGitFiles)
	l.allReadOnly = sync.OnceValue(func() bool {
		return !slices.ContainsFunc(l.Commands, func(c shell.Command) bool { return !c.ReadOnly() })
	})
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
	if v.Decision == Allow && len(v.Parts) > 0 {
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
	if r := l.rules[rule.Deny].find("Bash", []string{l.Source}, isExactly(l.Source)); r != nil {
		return byRule(r, "")
	}
	if r := l.spanningRule(rule.Deny); r != nil && (l.Piped || l.Obstacle != "") {
		return byRule(r, "")
	}
	if r := l.spanningRule(rule.Ask); r != nil && (l.Obstacle != "" || l.Piped && r.Command.Form == rule.Exact) {
		return byRule(r, "")
	}
	switch {
	case (l.Obstacle != "" || l.Subshell) && l.blockReads.Set() && !l.sandboxed:
		return bySetting(blocked, "what it reads cannot be checked, and reads outside are blocked", l.blockReads)
	case l.cds > 0 && !l.followed && l.blockReads.Set():
		return bySetting(blocked, "where its cd leads cannot be checked, and reads outside are blocked", l.blockReads)
	case l.Obstacle != "":
		return because(unmatched, "Claude Code cannot analyse it, because of "+l.Obstacle)
	case l.Subshell:
		return because(doubted, "a group in parentheses is not matched against allow rules")
	case l.Background:
		return because(doubted, "a command started with & keeps running unchecked")
	case len(l.Variables) > 0:
		return because(unmatched, "it sets the variable "+l.Variables[0].Name+"; after its first command a session may allow that")
	case l.cds > 1:
		return because(doubted, "it changes folder more than once")
	case l.leaves && slices.ContainsFunc(l.Commands, runsGit):
		return because(doubted, "it changes folder and runs git, which could run that folder's hooks")
	}
	return outcome{}
}

func runsGit(c shell.Command) bool {
	args := c.Core().Args()
	return len(args) > 0 && (args[0] == "git" || args[0] == "xargs" && slices.Contains(args, "git"))
}

// spanningRule finds a rule that matches the joined commands, but not the first of them alone.
func (l *line) spanningRule(effect rule.Effect) *config.Rule {
	if len(l.Commands) < 2 {
		return nil
	}
	return l.rules[effect].find("Bash", []string{l.Joined}, func(r *config.Rule) bool { return !r.Command.Match(l.Commands[0].Text) })
}

func (l *line) needsExactRule() bool {
	return l.Obstacle != "" || slices.ContainsFunc(l.Commands, func(c shell.Command) bool { return c.Hazard() != "" })
}

// approveWhole looks for what approves the line as a whole, whatever its commands lack.
func (l *line) approveWhole(worst outcome) (outcome, bool) {
	if l.autoAllows && worst.level > ruled && worst.level <= blocked && l.autoAllowable() {
		return bySetting(harmless, "autoAllowBashIfSandboxed approves commands that run in the sandbox", l.autoAllow), true
	}
	if worst.level > ruled && worst.level <= unmatched && (!l.Piped || l.Obstacle != "") {
		if r := l.rules[rule.Allow].find("Bash", []string{l.Source}, isExactly(l.Source)); r != nil && (r.Command.Form == rule.Exact || !l.needsExactRule()) {
			return byRule(r, "the whole line"), true
		}
	}
	return outcome{}, false
}
