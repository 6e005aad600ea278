package check

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/example"
	"sandline/policy/internal/program"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

func excludedCommand() Check {
	return Check{ID: "excluded-command", Level: Warning, Summary: message.New("finding.excluded-command"), run: (*pass).excludedCommand}
}

func (p *pass) excludedCommand() {
	exclusions := exclusionsOf(p.Settings)
	if !p.sandboxed || len(exclusions.all) == 0 {
		return
	}
	allowed := map[*exclusion][]decide.Call{}
	for _, r := range p.allowances() {
		if !isLiveCommand(r.Rule) {
			continue
		}
		command := riskOf(r.Command).Example
		for _, e := range exclusions.matching(command) {
			allowed[e] = append(allowed[e], r.under(commandCall("Bash", command, p.promptMode())))
		}
	}
	for _, e := range exclusions.all {
		if !e.isNameOnly() || !program.Assess(e.Text+" *").Broad { // such a program does nothing without arguments
			p.judgeExclusion(e, allowed[e])
		}
	}
}

type exclusion struct {
	rule.Command
	source config.Value
}

func (e *exclusion) isNameOnly() bool {
	return e.Form == rule.Exact && !strings.ContainsAny(e.Text, " /(")
}

// exclusions are the entries of excludedCommands, filed under the text that their matches start with.
type exclusions struct {
	all         []*exclusion
	byLead      map[string][]*exclusion
	longestLead int
}

func exclusionsOf(s *config.Settings) *exclusions {
	return config.Derive(s, func(s *config.Settings) *exclusions {
		x := &exclusions{byLead: map[string][]*exclusion{}}
		for _, v := range s.Effective().Sandbox.Excluded.Items {
			if e := (&exclusion{rule.ParseCommand(v.Text()), v}); e.Text != "" {
				lead := e.Lead()
				x.all, x.byLead[lead], x.longestLead = append(x.all, e), append(x.byLead[lead], e), max(x.longestLead, len(lead))
			}
		}
		return x
	})
}

func (x *exclusions) matching(command string) (found []*exclusion) {
	for end := range min(len(command), x.longestLead) + 1 {
		for _, e := range x.byLead[command[:end]] {
			if e.Match(command) {
				found = append(found, e)
			}
		}
	}
	return found
}

func (p *pass) isExcluded(command string) bool {
	return len(exclusionsOf(p.Settings).matching(command)) > 0
}

func firstWord(command string) string {
	word, _, _ := strings.Cut(command, " ")
	return word
}

// judgeExclusion tries the exclusion's own examples, and then those of the allow rules that it matches.
func (p *pass) judgeExclusion(e *exclusion, allowed []decide.Call) {
	risk := riskOf(e.Command)
	runsCode := risk.Power == program.Code || risk.Power == program.Root && risk.Broad
	remove := removal(e.source).titled(message.New("findingfix.remove-exclusion"))
	var examples []decide.Call
	for _, command := range example.Witness.Commands(e.Command) {
		examples = append(examples, commandCall("Bash", command, p.promptMode()))
	}
	var asked *trial
	for i, call := range slices.Concat(examples, allowed) {
		t := p.try(call)
		// Claude Code approves read-only commands itself, which matters only for those that could show a hidden file.
		if t.escapes() && (t.Rule() != nil || t.call.Mode == bypass || e.Form != rule.Exact && program.ShowsFiles(e.Lead())) {
			f := p.prove(p.report(e.source, message.New("finding.excluded-unasked", message.Code("entry", e.source.Str))).alike(), t)
			if t.Rule() != nil {
				f.see(t.Rule().Source, message.New("finding.see-approval"))
			}
			if f.offer(remove); !runsCode {
				f.offer(p.newRules(e.source.File, rule.Ask, "Bash("+e.source.Str+")").safeIf(true))
			}
			return
		}
		if asked == nil && i < len(examples) && t.Decision == decide.Ask && !t.Sandboxed {
			asked = &t
		}
	}
	if runsCode && asked != nil {
		p.prove(p.report(e.source, message.New("finding.excluded-runs-code", message.Code("entry", e.source.Str))).alike(), *asked).offer(remove)
	}
}

// promptMode is the mode that sessions start in, or the default one where that has no settled verdicts.
func (p *pass) promptMode() string {
	if mode := p.engine.Mode(""); mode == bypass || mode == "acceptEdits" {
		return mode
	}
	return defaultMode
}
