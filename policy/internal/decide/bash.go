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

// commandLine holds what is known while one Bash call is decided.
type commandLine struct {
	*toolCall
	*shell.Script
	moves
	// These look at every command, and so are worked out once.
	hasGitFiles, isReadOnly lazyBool
	sandboxed               bool
}

type lazyBool struct{ known, value bool }

func (b *lazyBool) get(compute func() bool) bool {
	if !b.known {
		*b = lazyBool{true, compute()}
	}
	return b.value
}

func (l *commandLine) mayFakeRepository() bool { return l.hasGitFiles.get(l.findGitFiles) }

func (l *commandLine) allReadOnly() bool {
	return l.isReadOnly.get(func() bool {
		return !slices.ContainsFunc(l.Commands, func(c shell.Command) bool { return !c.ReadOnly() })
	})
}

func (t *toolCall) bash() Verdict {
	l := &commandLine{toolCall: t}
	l.Script = shell.Parse(t.text("command"), t.place())
	l.compound = len(l.Commands) > 1 || l.Obstructed() || l.Controlled
	l.findMoves()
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
	worst = worse(worst, l.spanningRule(whole, outcomes))
	approval, approved := l.approveWhole(worst)
	if approved {
		worst = approval
	} else if len(outcomes) == 0 && whole.Message.IsZero() {
		worst = because(allowedWithoutRule, message.New("decide.no-command"))
	} else if worst.Message.IsZero() {
		worst = outcomes[0]
	}

	v := Verdict{Placement: sandboxReason}
	v.Decision, v.Because = t.conclude(worst)
	if len(outcomes) > 1 {
		for i, o := range outcomes {
			if approved {
				o = approval
			}
			decision, reasons := t.conclude(o)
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
		if !slices.ContainsFunc(reasons, part.Because[0].equal) {
			reasons = append(reasons, part.Because[0])
		}
	}
	if !slices.ContainsFunc(reasons, v.Because[0].equal) {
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
func (l *commandLine) wholeLine() outcome {
	if r := l.rules[rule.Deny].find("Bash", []string{l.Source}, isExactly(l.Source)); r != nil {
		return byRule(r)
	}
	switch {
	case (l.Obstructed() || l.Subshell) && l.blockReads.Set() && !l.sandboxed:
		return bySetting(needsAutoAllow, message.New("decide.reads-unchecked"), l.blockReads)
	case l.cds > 0 && !l.followed && l.blockReads.Set():
		return bySetting(needsAutoAllow, message.New("decide.cd-unchecked"), l.blockReads)
	case l.Obstructed():
		return because(unmatched, message.New("decide.obstacle", message.Part("obstacle", l.Obstacle)))
	case l.Subshell:
		return because(needsToolRule, message.New("decide.subshell"))
	case l.Background:
		return because(needsToolRule, message.New("decide.background"))
	case l.setsUnknownVariable() && l.Later:
		return because(unmatched, message.New("decide.uses-variable", message.Text("name", l.Variables[0].Name)))
	case l.setsUnknownVariable():
		return because(unmatched, message.New("decide.sets-variable", message.Text("name", l.Variables[0].Name)))
	case l.cds > 1:
		return because(needsToolRule, message.New("decide.several-moves"))
	case l.leaves && slices.ContainsFunc(l.Commands, runsGit):
		return because(needsToolRule, message.New("decide.move-and-git"))
	}
	return outcome{}
}

// setsUnknownVariable reports whether an assignment keeps allow rules from approving the line. Only
// after its first command does Claude Code know which variables the shell passes on to programs.
func (l *commandLine) setsUnknownVariable() bool {
	if !l.has(release.FirstCallAsksForVariables) && !l.Controlled {
		return false
	}
	return len(l.Variables) > 0 && (!l.Later || l.setsExportedVariable() || strings.Contains(l.Source, "$"))
}

func (l *commandLine) setsExportedVariable() bool {
	return slices.ContainsFunc(l.Variables, func(a shell.Assignment) bool {
		_, exported := l.settings.Getenv(a.Name)
		return exported
	})
}

func runsGit(c shell.Command) bool {
	args := c.Core().Args()
	return len(args) > 0 && (args[0] == "git" || args[0] == "xargs" && slices.Contains(args, "git"))
}

func (l *commandLine) needsExactRule() bool {
	return l.Obstructed() || slices.ContainsFunc(l.Commands, func(c shell.Command) bool { return c.Hazardous() })
}

// approveWhole looks for what approves the line as a whole, whatever its commands lack.
func (l *commandLine) approveWhole(worst outcome) (outcome, bool) {
	if l.autoAllows && worst.level > allowedByRule && worst.level <= needsAutoAllow && l.autoAllowable() {
		return bySetting(allowedWithoutRule, message.New("decide.auto-allow"), l.autoAllow), true
	}
	if worst.level > allowedByRule && worst.level <= unmatched && (!l.Piped || l.Obstructed()) {
		if r := l.rules[rule.Allow].find("Bash", []string{l.Source}, isExactly(l.Source)); r != nil && (r.Command.Form == rule.Exact || !l.needsExactRule()) {
			return byRuleSaying(r, message.New("decide.rule-on-line", message.Text("rule", r.Text))), true
		}
	}
	return outcome{}, false
}
