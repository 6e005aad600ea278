package policy

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/diff"
)

// Widenings lists what a fix would open, as Diff finds it. A fix may be applied as safe only if
// there is nothing.
//
// A file that does not load counts on both sides as far as it can be read. Putting what its author
// wrote back in force is what a repair is for, but the repair may add nothing to that.
func (s *Snapshot) Widenings(fix Fix) []Change {
	after := s.Apply(fix.Edits())
	pairs := [][2]*Snapshot{{{s.settings.Repaired()}, {after.settings.Repaired()}}}
	// A rule that moves into a broken file is lost, although the first pair would count it.
	if s.brokenFiles() > 0 && after.brokenFiles() >= s.brokenFiles() {
		pairs = append(pairs, [2]*Snapshot{s, after})
	}
	var widenings []Change
	for _, pair := range pairs {
		for _, change := range pair[1].DiffFrom(pair[0]).Changes {
			if change.Direction == string(diff.Widened) {
				widenings = append(widenings, change)
			}
		}
	}
	return widenings
}

func (s *Snapshot) brokenFiles() (count int) {
	for _, f := range s.settings.Files {
		if f.Status == config.Dropped || f.Status == config.Fatal {
			count++
		}
	}
	return count
}

// A Refusal is a fix that its check calls safe, with something that it would open.
type Refusal struct {
	Fix      Fix
	Widening Change
}

// Vet keeps those of some safe fixes that, made together, widen nothing.
func (s *Snapshot) Vet(fixes []Fix) (safe []Fix, refused []Refusal) {
	// A comparison costs far more than a fix, so the fixes are halved only where one widens.
	var vet func(fixes []Fix)
	vet = func(fixes []Fix) {
		switch widenings := s.Widenings(Combine(slices.Concat(safe, fixes))); {
		case len(widenings) == 0:
			safe = append(safe, fixes...)
		case len(fixes) == 1:
			refused = append(refused, Refusal{fixes[0], widenings[0]})
		default:
			vet(fixes[:len(fixes)/2])
			vet(fixes[len(fixes)/2:])
		}
	}
	if len(fixes) > 0 {
		vet(fixes)
	}
	return safe, refused
}
