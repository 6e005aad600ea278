// Package redundant finds the allow rules that approve nothing of their own.
package redundant

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// Kind is why a rule is redundant.
type Kind uint8

const (
	// Covered rules match nothing that another rule does not.
	Covered Kind = iota
	// Fragment rules hold a piece of a loop or condition, which Claude Code never matches.
	Fragment
	// Gone rules name a server, folder or program that is not on this machine.
	Gone
)

// A Rule is an allow rule that can go.
type Rule struct {
	*config.Rule
	Kind Kind
	// By is the broader rule, which is not redundant itself. It is set for Covered.
	By *config.Rule
	// Why is a sentence that does not repeat the rule.
	Why message.Message
}

// IsUsers reports whether a rule is the user's to remove: not a managed one, nor a flag's.
func IsUsers(r *config.Rule) bool {
	f := r.Source.File
	return f.Kind == config.SettingsFile && (f.Scope.InRepository() || f.Scope == config.User)
}

// Rules lists them in the order of the allow rules.
func Rules(s *config.Settings) []Rule { return config.Derive(s, find) }

func find(s *config.Settings) []Rule {
	allows := s.Rules(rule.Allow)
	if len(allows) == 0 {
		return nil
	}
	found, absent := map[*config.Rule]Rule{}, newAbsence(s)
	for _, r := range allows {
		if !IsUsers(r) || r.Kind == rule.Dead {
			continue
		}
		if isFragment(r) {
			found[r] = Rule{Rule: r, Kind: Fragment, Why: message.New("tidy.fragment")}
		} else if why := absent.why(r); !why.IsZero() {
			found[r] = Rule{Rule: r, Kind: Gone, Why: why}
		}
	}
	// Of two rules that cover each other the first stays, so the search runs from the end.
	broader := newCoverage(s, func(r *config.Rule) bool { return found[r].Rule == nil })
	for _, r := range slices.Backward(allows) {
		if IsUsers(r) && found[r].Rule == nil {
			if by := broader.covering(r); by != nil {
				found[r] = Rule{Rule: r, Kind: Covered, By: by}
			}
		}
	}
	var rules []Rule
	for _, r := range allows {
		redundant := found[r]
		if redundant.By != nil {
			for found[redundant.By].By != nil {
				redundant.By = found[redundant.By].By
			}
			redundant.Why = coveredBy(s, r, redundant.By)
		}
		if redundant.Rule != nil {
			rules = append(rules, redundant)
		}
	}
	return rules
}

func coveredBy(s *config.Settings, r, by *config.Rule) message.Message {
	switch {
	case by.Source.File != r.Source.File:
		return message.New("tidy.covered-elsewhere", message.Code("rule", by.Text), message.Text("file", s.Short(by.Source.File.Path)))
	case by.Text == r.Text:
		return message.New("tidy.repeated")
	}
	return message.New("tidy.covered", message.Code("rule", by.Text))
}
