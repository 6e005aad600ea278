package check

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
)

// Introduced lists the errors and warnings that a change of the settings would bring.
func Introduced(before, after *config.Settings) []*Finding {
	type identity struct{ check, file, value string }
	known := map[identity]bool{}
	for _, f := range Run(before).Open {
		known[identity{f.Check, f.File.Path, f.Value}] = true
		// With no settings at all, a finding stands in a file that the change may be the first to write.
		known[identity{check: f.Check}] = known[identity{check: f.Check}] || f.Value == ""
	}
	return slices.DeleteFunc(slices.Clone(Run(after).Open), func(f *Finding) bool {
		return f.Severity == Info || known[identity{f.Check, f.File.Path, f.Value}] || f.Value == "" && known[identity{check: f.Check}]
	})
}

// FlaggedRules holds the text of each allow rule that a finding of any severity stands on or points to.
func FlaggedRules(s *config.Settings) map[string]bool {
	type place struct {
		file  *config.File
		start int
	}
	places := map[place]bool{}
	for _, f := range Run(s).Open {
		places[place{f.File, f.Start}] = true
		for _, related := range f.Related {
			// The broader rule is named to explain the finding, and is not at fault.
			if f.Check != "redundant-rule" {
				places[place{related.File, related.Start}] = true
			}
		}
	}
	flagged := map[string]bool{}
	for _, r := range s.Rules(rule.Allow) {
		if places[place{r.Source.File, r.Source.Start}] {
			flagged[r.Text] = true
		}
	}
	return flagged
}
