package decide

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/release"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
)

func (e *Engine) has(b release.Behaviour) bool { return e.settings.Has(b) }

// restrictedSpellings gives the texts of a command that the release tries deny and ask rules against.
func (l *commandLine) restrictedSpellings(c shell.Command) []string {
	spellings := c.Spellings()
	if l.Obstructed() && c.Written != "" {
		spellings = append(spellings, c.Written)
	}
	if !l.has(release.DenySeesNestedCommands) && l.Hidden == shell.Structure && isInBraces(l.Source, c) {
		return nil
	}
	if !l.has(release.DenySeesSubstitutions) && c.Nested && (l.autoAllows || strings.Contains(l.Source, `"$(`)) {
		return nil
	}
	if !l.has(release.DenySeesProgramPaths) {
		spellings = slices.DeleteFunc(spellings, func(text string) bool {
			program, _, _ := strings.Cut(text, " ")
			return slices.ContainsFunc(c.Words, func(w shell.Word) bool { return strings.HasSuffix(w.Value, "/"+program) }) && !slices.Contains(c.Args(), program)
		})
	}
	if !l.has(release.DenySeesPastXargsFlags) && strings.Contains(c.Text, "xargs -") {
		spellings = slices.DeleteFunc(spellings, func(text string) bool { return !strings.Contains(text, "xargs -") })
	}
	return spellings
}

func isInBraces(source string, c shell.Command) bool {
	before, _, found := strings.Cut(source, c.Text)
	return found && strings.HasSuffix(strings.TrimSpace(before), "{")
}

// anyExclusion gives the entry for any one command, which once took the whole line out of the sandbox.
func (l *commandLine) anyExclusion() config.Value {
	if l.Subshell || l.Controlled || l.Hidden == shell.Structure {
		return config.Value{}
	}
	for _, c := range l.Commands {
		texts := []string{c.Text, c.Unwrapped().Text}
		if c.Name() != "env" {
			texts = append(texts, strings.Join(c.Core().Args(), " "))
		}
		for _, text := range texts {
			for entry := range l.exclusions().candidates(text) {
				if !c.Nested && rule.ParseCommand(entry.Str).Match(text) {
					return entry
				}
			}
		}
	}
	return config.Value{}
}

// autoAllowSkipsPathRules reports whether the sandbox approves the line before Read and Edit rules are tried.
func (l *commandLine) autoAllowSkipsPathRules() bool {
	return l.autoAllows && !l.has(release.AutoAllowObeysPathRules) && l.autoAllowable()
}

// toolRuleApprovesRetry reports whether a bare Bash allow rule reaches a retry. It once did for all
// but a simple command that raised no concern.
func (t *toolCall) toolRuleApprovesRetry(o outcome) bool {
	return !t.has(release.RetryNeedsScopedRule) && (o.level == needsToolRule || t.compound && o.level == unmatched) && t.generalRule(rule.Allow) != nil
}
