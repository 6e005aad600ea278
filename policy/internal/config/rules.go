package config

import (
	"path"
	"slices"

	"sandline/policy/internal/rule"
)

// Rule is a permission rule together with where it was written.
type Rule struct {
	rule.Rule
	Source Value
}

type ruleLists [rule.Deny + 1][]*Rule

// Rules lists the allow, ask or deny rules in force, highest precedence first and in each file's
// order, and then those of the flags and of the active skill. Rules that Claude Code skips are
// listed too, with the kind rule.Dead.
func (s *Settings) Rules(effect rule.Effect) []*Rule { return Derive(s, uniteRules)[effect] }

type unitedRules ruleLists

func uniteRules(s *Settings) *unitedRules {
	lists := unitedRules(*Derive(s.Session(), parseRules))
	add := func(effect rule.Effect, rules ...*Rule) { lists[effect] = append(slices.Clip(lists[effect]), rules...) }
	for _, entry := range s.Flags.AllowedTools {
		if !s.Effective().Permissions.ManagedOnly.On {
			add(rule.Allow, &Rule{rule.Parse(entry.Str, rule.Allow), entry})
		}
	}
	for _, entry := range s.Flags.DisallowedTools {
		add(rule.Deny, &Rule{rule.Parse(entry.Str, rule.Deny), entry})
	}
	if s.Via != nil {
		if add(rule.Deny, s.Via.Deny...); !s.Via.GrantsCancelledBy.Set() {
			add(rule.Allow, s.Via.Allow...)
		}
	}
	return &lists
}

func parseRules(s *Settings) *ruleLists {
	var lists ruleLists
	for _, effect := range []rule.Effect{rule.Allow, rule.Ask, rule.Deny} {
		items := s.itemsOf("permissions." + effect.String())
		parsed := make([]Rule, len(items))
		lists[effect] = slices.Grow(lists[effect], len(items))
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
	case anchor != rule.AtSource || r.Source.File.Kind != SettingsFile || r.Source.File.Embedded:
	case r.Source.File.Scope == User:
		return s.ConfigDir
	case r.Source.File.Scope == Flag:
		return path.Dir(r.Source.File.Path)
	}
	return s.Dir
}
