// Package tidy shortens the list of allow rules.
package tidy

import (
	"slices"

	"sandline/policy/internal/amend"
	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/decision"
	"sandline/policy/internal/diff"
	"sandline/policy/internal/example"
	"sandline/policy/internal/redundant"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// A Step takes rules out of one file, and may put one in their place.
type Step struct {
	Remove []*config.Rule
	Add    string
	Why    message.Message
}

// Steps is a part of a Plan.
type Steps []Step

// Edit makes the steps.
func (steps Steps) Edit(d *config.Draft) {
	for _, step := range steps {
		for i, r := range step.Remove {
			if i == 0 && step.Add != "" {
				d.Replace(r.Source, step.Add)
			} else {
				d.Remove(r.Source)
			}
		}
	}
}

func (steps Steps) removed() map[*config.Rule]bool {
	rules := map[*config.Rule]bool{}
	for _, step := range steps {
		for _, r := range step.Remove {
			rules[r] = true
		}
	}
	return rules
}

// A Plan holds three changes that have no rule in common. Merge and Unused each build on Redundant.
type Plan struct {
	// Redundant allows no more than before, and takes nothing that is of use.
	Redundant Steps
	// Merge turns one-off rules into prefixes, which allow more.
	Merge Steps
	// Unused drops rules that work but were not needed, which may bring prompts back.
	Unused Steps
}

// Make works out the plan. unused, unless nil, reports whether no past call matched a rule.
func Make(s *config.Settings, unused func(*config.Rule) bool) Plan {
	plan := Plan{Redundant: redundantSteps(s)}
	gone := plan.Redundant.removed()
	kept := slices.DeleteFunc(slices.Clone(s.Rules(rule.Allow)), func(r *config.Rule) bool {
		return gone[r] || !redundant.IsUsers(r)
	})
	plan.Merge = merges(s, plan.Redundant, kept)
	merged := plan.Merge.removed()
	for _, r := range kept {
		if unused != nil && !merged[r] && useIsRecorded(r) && unused(r) {
			plan.Unused = append(plan.Unused, Step{Remove: []*config.Rule{r}, Why: message.New("tidy.unused")})
		}
	}
	return plan
}

// useIsRecorded is false where this project's transcripts cannot show every use: the user's rules
// serve other projects, and Edit and WebFetch rules also serve sandboxed commands.
func useIsRecorded(r *config.Rule) bool {
	opensSandbox := r.Kind == rule.OnDomain || r.Kind == rule.OnPath && r.Tool == "Edit" && (r.Path.Anchor == rule.AtHome || r.Path.Anchor == rule.AtRoot)
	return r.Source.File.Scope.InRepository() && r.Kind != rule.Dead && !r.Path.Negated && !opensSandbox
}

func redundantSteps(s *config.Settings) Steps {
	var steps Steps
	covered := map[*config.Rule]bool{}
	for _, r := range redundant.Rules(s) {
		steps = append(steps, Step{Remove: []*config.Rule{r.Rule}, Why: r.Why})
		covered[r.Rule] = r.Kind == redundant.Covered
	}
	for _, r := range s.Rules(rule.Allow) {
		_, listed := covered[r]
		switch {
		case listed || !redundant.IsUsers(r):
		case r.Kind == rule.Dead && r.Problem != rule.UnknownTool && r.Repair() == "":
			steps = append(steps, Step{Remove: []*config.Rule{r}, Why: message.New("tidy.dead")})
		}
	}
	steps = append(steps, spelledOutLines(s, steps)...)
	// The search for broader rules goes by their text. The engine has the last word.
	before, after := decide.For(s), decide.For(amend.After(s, steps.Edit))
	steps = slices.DeleteFunc(steps, func(step Step) bool {
		call, found := example.Probe.Call(s, step.Remove[0])
		return covered[step.Remove[0]] && found && before.Decide(call).Decision.Wider(after.Decide(call).Decision)
	})
	slices.SortStableFunc(steps, func(a, b Step) int {
		if x, y := a.Remove[0].Source, b.Remove[0].Source; x.File == y.File {
			return x.Start - y.Start
		}
		return slices.Index(s.Files, a.Remove[0].Source.File) - slices.Index(s.Files, b.Remove[0].Source.File)
	})
	return steps
}

// spelledOutLines finds exact rules, such as Bash(cd web && npm test), whose line the wildcard
// rules approve between them.
func spelledOutLines(s *config.Settings, earlier Steps) Steps {
	gone := earlier.removed()
	var steps Steps
	for _, f := range s.InForce(config.SettingsFile) {
		var lines []*config.Rule
		var others Steps
		for _, r := range s.Rules(rule.Allow) {
			if r.Source.File == f && !gone[r] && isExact(r) && redundant.IsUsers(r) {
				lines = append(lines, r)
			}
			if r.Source.File.Editable() && (gone[r] || isExact(r) || !redundant.Reaches(r.Source.File, f)) {
				others = append(others, Step{Remove: []*config.Rule{r}})
			}
		}
		if len(lines) == 0 {
			continue
		}
		engine := decide.For(amend.After(s, others.Edit))
		for _, r := range lines {
			if by := approvingRule(engine, r.Command.Text); by != nil {
				steps = append(steps, Step{Remove: []*config.Rule{r}, Why: message.New("tidy.covered", message.Code("rule", by.Text))})
			}
		}
	}
	return steps
}

func isExact(r *config.Rule) bool {
	return r.Kind == rule.OnCommand && r.Tool == "Bash" && r.Command.Form == rule.Exact
}

// approvingRule gives a rule by which the line runs unasked, if it owes nothing to another setting.
func approvingRule(engine *decide.Engine, line string) *config.Rule {
	verdict := engine.Decide(example.In(decide.DefaultMode, example.Bash(line)))
	if first := verdict.Because[0]; verdict.Decision != decision.Allow || first.Rule == nil && first.Source.Set() {
		return nil
	}
	return verdict.Rule()
}

// Widens reports whether the comparison of "sandline diff" finds that the steps let more through.
func Widens(s *config.Settings, steps Steps) bool {
	return slices.ContainsFunc(diff.Compare(s, amend.After(s, steps.Edit)), func(c *diff.Change) bool { return c.Direction == diff.Widened })
}
