package tidy

import (
	"slices"
	"strings"

	"sandline/policy/internal/amend"
	"sandline/policy/internal/check"
	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/example"
	"sandline/policy/internal/redundant"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
	"sandline/policy/message"
)

// merges groups the one-off rules of each file by the job that they name.
func merges(s *config.Settings, base Steps, kept []*config.Rule) Steps {
	type key struct {
		file   *config.File
		prefix string
	}
	var groups []*group
	byKey := map[key]*group{}
	for _, r := range kept {
		command, found := mainCommand(s, r)
		if prefix := Prefix(command); found && prefix != nil {
			k := key{r.Source.File, strings.Join(prefix, " ")}
			if byKey[k] == nil {
				byKey[k] = &group{shortest: len(prefix), words: leadingWords(command)}
				groups = append(groups, byKey[k])
			}
			byKey[k].add(r, leadingWords(command))
		}
	}
	var steps Steps
	for _, g := range groups {
		if len(g.rules) > 1 {
			steps = append(steps, Step{Remove: g.rules, Add: g.rule()})
		}
	}
	steps = withoutFlagged(s, base, withoutLosses(s, base, steps))
	absorb(s, base, steps, kept)
	for i, step := range steps {
		steps[i].Why = message.New("tidy.merged", message.Number("count", len(step.Remove)))
	}
	return steps
}

// mainCommand gives the one command of a rule that needs a rule, as "go test" in "go test | tail".
func mainCommand(s *config.Settings, r *config.Rule) (command shell.Command, found bool) {
	if r.Kind != rule.OnCommand || r.Tool != "Bash" || r.Problem != rule.NoProblem {
		return command, false
	}
	for _, c := range shell.Parse(r.Command.Text, shell.Place{Home: s.Home}).Commands {
		if !c.ReadOnly() && !c.Nested && c.Name() != "cd" {
			if found {
				return command, false
			}
			command, found = c, true
		}
	}
	return command, found
}

type group struct {
	rules []*config.Rule
	// words are those that all the rules start with, of which the first shortest name the job.
	words    []string
	shortest int
}

func (g *group) add(r *config.Rule, words []string) {
	n := g.shortest
	for n < min(len(words), len(g.words)) && words[n] == g.words[n] && isSubcommand(words[n]) {
		n++
	}
	g.rules, g.words = append(g.rules, r), g.words[:n]
}

func (g *group) rule() string { return example.CommandRule("Bash", strings.Join(g.words, " ")+" *") }

// withoutLosses leaves out of each merge the rules whose command the prefix would not approve.
func withoutLosses(s *config.Settings, base, steps Steps) Steps {
	if len(steps) == 0 {
		return nil
	}
	engine := decide.For(amend.After(s, slices.Concat(base, steps).Edit))
	for i := range steps {
		steps[i].Remove = slices.DeleteFunc(steps[i].Remove, func(r *config.Rule) bool {
			return approvingRule(engine, example.Probe.Command(r.Command)) == nil
		})
	}
	return slices.DeleteFunc(steps, func(step Step) bool { return len(step.Remove) < 2 })
}

// withoutFlagged drops each merge whose new rule has a part in any finding.
func withoutFlagged(s *config.Settings, base, steps Steps) Steps {
	for count := 0; len(steps) != count && len(steps) > 0; {
		count = len(steps)
		flagged := check.FlaggedRules(amend.After(s, slices.Concat(base, steps).Edit))
		steps = slices.DeleteFunc(steps, func(step Step) bool { return flagged[step.Add] })
	}
	return steps
}

// absorb adds to each merge the other rules that its prefix would cover.
func absorb(s *config.Settings, base, steps Steps, kept []*config.Rule) {
	if len(steps) == 0 {
		return
	}
	type written struct{ file, text string }
	left, merged := map[written]*config.Rule{}, steps.removed()
	for _, r := range kept {
		if !merged[r] {
			left[written{r.Source.File.Path, r.Text}] = r
		}
	}
	for _, r := range redundant.Rules(amend.After(s, slices.Concat(base, steps).Edit)) {
		original := left[written{r.Source.File.Path, r.Text}]
		if original == nil || r.By == nil {
			continue
		}
		if i := slices.IndexFunc(steps, func(step Step) bool { return step.Add == r.By.Text }); i >= 0 {
			steps[i].Remove = append(steps[i].Remove, original)
		}
	}
}
