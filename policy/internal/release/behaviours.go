package release

import (
	"slices"

	"sandline/policy/message"
)

// A Behaviour is something that Claude Code has done since a certain release. Its text is its id.
type Behaviour string

// The behaviours. The catalogue's release.txt says what earlier releases did instead.
const (
	SkipsBadHooks           Behaviour = "skips-bad-hooks"
	RepositoryCannotBypass  Behaviour = "repository-cannot-bypass"
	BrokenPolicyStops       Behaviour = "broken-policy-stops"
	ExclusionNeedsWholeLine Behaviour = "exclusion-needs-whole-line"
	PolicyKeepsGoodValues   Behaviour = "policy-keeps-good-values"
	RepositoryCannotLoosen  Behaviour = "repository-cannot-loosen"
	AutoAllowIsOptIn        Behaviour = "auto-allow-is-opt-in"
	HidesCredentials        Behaviour = "hides-credentials"
)

// A Change dates a Behaviour.
type Change struct {
	Behaviour
	Since Version
	// Protects is set if releases without the behaviour let more through.
	Protects bool
}

var changes = []Change{
	{SkipsBadHooks, "2.1.257", true},
	{RepositoryCannotBypass, "2.1.257", true},
	{BrokenPolicyStops, "2.1.259", true},
	{ExclusionNeedsWholeLine, "2.1.277", true},
	{PolicyKeepsGoodValues, "2.1.282", true},
	{RepositoryCannotLoosen, "2.1.285", true},
	{AutoAllowIsOptIn, "2.1.324", true},
	{HidesCredentials, "2.1.341", true},
}

// Changes lists every change, oldest first.
func Changes() []Change { return slices.Clone(changes) }

// Since gives the first release that has the behaviour.
func (b Behaviour) Since() Version {
	return changes[slices.IndexFunc(changes, func(c Change) bool { return c.Behaviour == b })].Since
}

// Earlier says what releases without the behaviour do, as a clause.
func (b Behaviour) Earlier() message.Message { return message.Keyed("release", string(b)) }

// Has reports whether the release has the behaviour.
func (v Version) Has(b Behaviour) bool { return v == "" || !v.Before(b.Since()) }
