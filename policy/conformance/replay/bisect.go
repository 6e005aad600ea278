package main

import (
	"fmt"
	"slices"

	"sandline/policy/conformance"
	"sandline/policy/internal/release"
)

// A bisection finds the releases that changed each case's answer.
type bisection struct {
	// releases holds every published release in range, oldest first. The last one gave each case's Want.
	releases []release.Version
	// spread holds the releases that every case is played on, as indexes of releases.
	spread []int
	// suspects are releases known to have changed something. Most changes come in groups, so these
	// are tried before halving.
	suspects []int
	play     func(release.Version, []conformance.Case) []result
}

// newBisection keeps the published releases from the oldest of the spread to the recorded one.
func newBisection(published, spread []string, recorded release.Version) (*bisection, error) {
	b := &bisection{}
	for _, text := range published {
		if v, _ := release.Parse(text); string(v) == text && !recorded.Before(v) {
			b.releases = append(b.releases, v)
		}
	}
	slices.SortFunc(b.releases, release.Compare)
	for _, text := range append(spread, string(recorded)) {
		at := slices.Index(b.releases, release.Version(text))
		if at < 0 {
			return nil, fmt.Errorf("%q is not a published release up to %s", text, recorded)
		}
		b.spread = append(b.spread, at)
	}
	slices.Sort(b.spread)
	b.spread = slices.Compact(b.spread)
	return b, nil
}

func (b *bisection) suspect(v release.Version) {
	if at := slices.Index(b.releases, v); at >= 0 && !slices.Contains(b.suspects, at) {
		b.suspects = append(b.suspects, at)
	}
}

// changes gives, for each case of a session, the answer before each release that changed it.
func (b *bisection) changes(session []conformance.Case) []map[string]result {
	found := make([]map[string]result, len(session))
	newer := make([]result, len(session))
	for i, c := range session {
		found[i], newer[i] = map[string]result{}, result{Answer: *c.Want}
	}
	for step := len(b.spread) - 2; step >= 0; step-- {
		low, high := b.spread[step], b.spread[step+1]
		older := b.play(b.releases[low], session)
		for i := range session {
			if alone := session[i : i+1]; !older[i].equal(newer[i]) {
				older[i] = b.play(b.releases[low], alone)[0] // an earlier call may have caused it
				b.narrow(alone, low, high, older[i], newer[i], found[i])
			}
		}
		newer = older
	}
	return found
}

// narrow finds each change between two releases whose answers are known.
func (b *bisection) narrow(alone []conformance.Case, low, high int, older, newer result, found map[string]result) {
	switch {
	case older.equal(newer):
	case high == low+1:
		found[string(b.releases[high])] = older
		b.suspect(b.releases[high])
	default:
		middle := b.pivot(low, high)
		answer := b.play(b.releases[middle], alone)[0]
		b.narrow(alone, middle, high, answer, newer, found)
		b.narrow(alone, low, middle, older, answer, found)
	}
}

// pivot picks a release strictly between two: by the middle one of the suspects there, or else half way.
func (b *bisection) pivot(low, high int) int {
	var candidates []int
	for _, at := range b.suspects {
		candidates = append(candidates, at-1, at)
	}
	candidates = slices.DeleteFunc(candidates, func(at int) bool { return at <= low || at >= high })
	if len(candidates) == 0 {
		return (low + high) / 2
	}
	slices.Sort(candidates)
	return candidates[len(candidates)/2]
}

// bisectFile stores what it finds as each case's Before.
func (b *bisection) bisectFile(f *caseFile, only string, total *tally) {
	for _, c := range f.cases {
		for version := range c.Before {
			b.suspect(release.Version(version))
		}
	}
	for _, session := range intoSessions(f.cases, only) {
		session = slices.DeleteFunc(session, func(c conformance.Case) bool { return c.Want == nil || c.Release != "" })
		if len(session) == 0 {
			continue
		}
		for i, changes := range b.changes(session) {
			c := session[i]
			c.Before = map[string]conformance.Answer{}
			for version, r := range changes {
				if c.Before[version] = r.Answer; r.Error != "" {
					c.Before[version] = conformance.Answer{Unplayable: r.Error}
				}
				fmt.Printf("%s: before %s it was %s\n", c.ID, version, c.Before[version])
			}
			if f.store(c); len(changes) == 0 {
				total.same++
			} else {
				total.changed++
			}
		}
	}
}
