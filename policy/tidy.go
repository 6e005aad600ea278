package policy

import (
	"slices"

	"sandline/policy/internal/amend"
	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/setup"
	"sandline/policy/internal/tidy"
	"sandline/policy/message"
)

// TidyOptions add the changes that Tidy otherwise only offers.
type TidyOptions struct {
	// Merge turns one-off rules into prefixes, which allow more.
	Merge bool
	// Unused, if set, removes the rules that match no call of that history.
	Unused *History
}

// Tidying is a shorter list of allow rules. Its texts have their secrets masked.
type Tidying struct {
	// Fix makes the changes under Redundant, and those that the options ask for.
	Fix
	// Before and After count the allow rules.
	Before, After int
	// Redundant rules can go with nothing lost. Merges are listed whether or not they were asked for.
	Redundant, Merges, Unused []TidyStep
}

// A TidyStep takes rules out of one file, and may put one in their place.
type TidyStep struct {
	Remove []WrittenRule
	Add    string
	Why    string
}

// A WrittenRule is a permission rule and its place.
type WrittenRule struct {
	Text     string
	Location Location
}

// Tidy shortens the allow rules. Without options the result allows no more than before, by the
// same comparison as Diff's.
func (s *Snapshot) Tidy(options TidyOptions) (Tidying, error) {
	if err := setup.CheckLoaded(s.settings); err != nil {
		return Tidying{}, err
	}
	var isUnused func(*config.Rule) bool
	if options.Unused != nil {
		isUnused = options.Unused.report.IsUnused
	}
	plan := tidy.Make(s.settings, isUnused)
	steps := slices.Concat(plan.Redundant, plan.Unused)
	if len(steps) > 0 && tidy.Widens(s.settings, steps) {
		return Tidying{}, message.New("tidy.would-widen").Err()
	}
	if options.Merge {
		steps = append(steps, plan.Merge...)
	}
	t := Tidying{
		Fix:       s.propose(amend.Change{ID: "tidy", Title: message.New("tidy.title"), Edit: steps.Edit}, !options.Merge && options.Unused == nil).Fix,
		Before:    len(s.settings.Rules(rule.Allow)),
		Redundant: s.tidySteps(plan.Redundant), Merges: s.tidySteps(plan.Merge), Unused: s.tidySteps(plan.Unused),
	}
	t.After = t.Before
	for _, step := range steps {
		if t.After -= len(step.Remove); step.Add != "" {
			t.After++
		}
	}
	return t, nil
}

func (s *Snapshot) tidySteps(steps tidy.Steps) []TidyStep {
	var out []TidyStep
	for _, step := range steps {
		out = append(out, TidyStep{s.writtenRules(step.Remove), s.Mask(step.Add), s.printer().Text(step.Why)})
	}
	return out
}

func (s *Snapshot) writtenRules(rules []*config.Rule) []WrittenRule {
	written := make([]WrittenRule, len(rules))
	for i, r := range rules {
		written[i] = WrittenRule{s.Mask(r.Text), locate(r.Source)}
	}
	return written
}
