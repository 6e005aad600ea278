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
	for _, c := range l.Commands {
		core := c.Core()
		texts := []string{c.Text, c.Unwrapped().Text, strings.Join(core.Args(), " ")}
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
