package config

import (
	"sandline/policy/internal/rule"
)

// Rule is a permission rule together with where it was written.
type Rule struct {
	rule.Rule
	Source Value
}

type ruleLists [rule.Deny + 1][]*Rule

// Rules lists the allow, ask or deny rules in force, highest precedence first and in each file's
// order. Rules that Claude Code skips are listed too, with the kind rule.Dead.
func (s *Settings) Rules(effect rule.Effect) []*Rule { return Derive(s, parseRules)[effect] }

func parseRules(s *Settings) *ruleLists {
	var lists ruleLists
	for _, effect := range []rule.Effect{rule.Allow, rule.Ask, rule.Deny} {
		items := s.List("permissions." + effect.String())
		parsed := make([]Rule, len(items))
		for i, item := range items {
			parsed[i] = Rule{rule.Parse(item.Str, effect), item}
			lists[effect] = append(lists[effect], &parsed[i])
		}
	}
	return &lists
}

// Anchor gives the folder that the pattern of a Read or Edit rule hangs off.
func (s *Settings) Anchor(r *Rule) string {
	switch anchor := r.Path.Anchor; {
	case anchor == rule.AtRoot:
		return "/"
	case anchor == rule.AtHome:
		return s.Home
	case anchor == rule.AtSource && r.Source.File.Scope == User:
		return s.ConfigDir
	}
	return s.Dir
}
