package reach

import (
	"cmp"
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decision"
	"sandline/policy/internal/release"
	"sandline/policy/message"
)

// A Turn is the release nearest to the judged one at which a kind of route goes differently.
type Turn struct {
	Since release.Version
	// Later is set if Since is newer than the judged release. Other is then the decision from Since
	// on, and otherwise the one before it.
	Later bool
	Other decision.Decision
}

// Message names the judged release, and says what another would do.
func (t Turn) Message(s *config.Settings) message.Message {
	judged, status := string(s.Version()), message.Keyed("labels", Status(t.Other))
	if t.Later {
		return message.New("reach.changes-later", message.Text("release", judged), message.Part("status", status), message.Text("since", string(t.Since)))
	}
	return message.New("reach.changed-earlier", message.Text("release", judged), message.Part("status", status), message.Text("since", string(t.Since)))
}

// Turns finds the kinds of route that depend on the release. The widest route of all has the kind "".
func (a *Answer) Turns() map[Kind]Turn {
	s, own, turns := a.finder.settings, a.decisions(), map[Kind]Turn{}
	answers := map[release.Version]map[Kind]decision.Decision{}
	in := func(v release.Version, kind Kind) decision.Decision {
		if _, asked := answers[v]; !asked {
			view := s.As(v)
			if other, err := Ask(view, a.question); err == nil && !isBarred(view) {
				answers[v] = other.decisions()
			} else {
				answers[v] = nil
			}
		}
		return cmp.Or(answers[v][kind], own[kind])
	}
	steps := release.Steps()
	next := len(steps) - len(slices.DeleteFunc(slices.Clone(steps), func(v release.Version) bool { return !s.Version().Before(v) }))
	for kind, d := range own {
		differs := func(v release.Version) bool { return decision.Compare(in(v, kind), d) != 0 }
		// Each release costs a whole answer, and most routes are the same at both ends.
		if next < len(steps) && differs(release.Newest) {
			since := steps[next+max(0, slices.IndexFunc(steps[next:], differs))]
			turns[kind] = Turn{since, true, in(since, kind)}
		} else if oldest := oldestAdmitted(s); differs(oldest) {
			for i := next - 1; i > 0; i-- {
				if earlier := newer(steps[i-1], oldest); differs(earlier) {
					turns[kind] = Turn{steps[i], false, in(earlier, kind)}
					break
				}
			}
		}
	}
	return turns
}

func (a *Answer) decisions() map[Kind]decision.Decision {
	widest := map[Kind]decision.Decision{"": a.Widest().Decision}
	for _, r := range slices.Backward(a.Routes) {
		if !a.question.First {
			widest[r.Kind] = r.Decision
		}
	}
	return widest
}

func isBarred(s *config.Settings) bool {
	_, by := s.BarsRelease()
	return by.Set()
}

// oldestAdmitted gives the oldest release that sandline knows and managed settings let start.
func oldestAdmitted(s *config.Settings) release.Version {
	if least, by := s.MinimumRelease(); by.Set() {
		return newer(least, release.Oldest)
	}
	return release.Oldest
}

func newer(a, b release.Version) release.Version {
	if a.Before(b) {
		return b
	}
	return a
}

// ReleaseNote says which release an answer is for, if that is not the one that a reader would assume.
func ReleaseNote(s *config.Settings) message.Message {
	if note := s.ReleaseNote(); !note.IsZero() || s.Version() == release.Newest {
		return note
	}
	return message.New("reach.judged-as", message.Part("release", s.ReleaseName()))
}
