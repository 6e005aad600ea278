package check

import (
	"slices"
	"strings"

	"sandline/policy/internal/check/program"
	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/rule"
)

func excludedCommand(p *pass) {
	exclusions := exclusionsOf(p.Settings)
	if !p.sandboxed || len(exclusions) == 0 {
		return
	}
	allowed := map[string][]*config.Rule{}
	for _, r := range p.Rules(rule.Allow) {
		if isLiveCommand(r) {
			allowed[firstWord(r.Command.Lead())] = append(allowed[firstWord(r.Command.Lead())], r)
		}
	}
	for _, e := range exclusions {
		if !e.isNameOnly() || !program.Assess(e.Text+" *").Broad { // such a program does nothing without arguments
			p.judgeExclusion(e, allowed[firstWord(e.Lead())])
		}
	}
}

type exclusion struct {
	rule.Command
	source config.Value
}

func exclusionsOf(s *config.Settings) []exclusion {
	return config.Derive(s, func(s *config.Settings) (all []exclusion) {
		for _, v := range s.List("sandbox.excludedCommands") {
			if v.Text() != "" {
				all = append(all, exclusion{rule.ParseCommand(v.Str), v})
			}
		}
		return all
	})
}

func (e exclusion) isNameOnly() bool {
	return e.Form == rule.Exact && !strings.ContainsAny(e.Text, " /(")
}

func (p *pass) isExcluded(command string) bool {
	return slices.ContainsFunc(exclusionsOf(p.Settings), func(e exclusion) bool { return e.Match(command) })
}

func firstWord(command string) string {
	word, _, _ := strings.Cut(command, " ")
	return word
}

func (p *pass) judgeExclusion(e exclusion, allowRules []*config.Rule) {
	risk := riskOf(e.Command)
	runsCode := risk.Power == program.Code || risk.Power == program.Root && risk.Broad
	remove := removal(e.source, "Remove the exclusion").safeIf(!p.autoAllows())
	examples := examplesOf(e.Command, risk)
	own := len(examples)
	for _, r := range allowRules {
		if example := riskOf(r.Command).Example; e.Match(example) {
			examples = append(examples, example)
		}
	}
	var asked *trial
	for i, command := range examples {
		t := p.try(commandCall("Bash", command, p.promptMode()))
		// Claude Code's own approval of read-only commands is no fault of the settings.
		if t.escapes() && (t.Rule() != nil || t.call.Mode == bypass) {
			f := p.prove(p.report(e.source, "%s runs outside the sandbox with no prompt. The ask rule for retries does not cover an exclusion.", quote(e.source.Str)), t)
			if t.Rule() != nil {
				f.see(t.Rule().Source, "this approves it")
			}
			if f.offer(remove); !runsCode {
				f.offer(p.newRules(e.source.File, rule.Ask, "Bash("+e.source.Str+")").safeIf(true))
			}
			return
		}
		if asked == nil && i < own && t.Decision == decide.Ask && !t.Sandboxed {
			asked = &t
		}
	}
	if runsCode && asked != nil {
		p.prove(p.report(e.source, "%s runs outside the sandbox and can run any code, so one yes to a routine prompt lifts every limit.", quote(e.source.Str)), *asked).offer(remove)
	}
}

// promptMode is the mode that sessions start in, or the default one where that has no settled verdicts.
func (p *pass) promptMode() string {
	if mode := p.engine.Mode(""); mode == bypass || mode == "acceptEdits" {
		return mode
	}
	return defaultMode
}
