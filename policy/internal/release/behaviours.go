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
	DenySeesNestedCommands  Behaviour = "deny-sees-nested-commands"
	InputRedirectIsRead     Behaviour = "input-redirect-is-read"
	DenyWriteBeatsAllow     Behaviour = "deny-write-beats-allow"
	DenySeesProgramPaths    Behaviour = "deny-sees-program-paths"
	StarStopsAtWorkingDirs  Behaviour = "star-stops-at-working-dirs"
	DenySeesPastXargsFlags  Behaviour = "deny-sees-past-xargs-flags"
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
	{DenySeesNestedCommands, "2.1.257", true},
	{InputRedirectIsRead, "2.1.257", true},
	{BrokenPolicyStops, "2.1.259", true},
	{ExclusionNeedsWholeLine, "2.1.277", true},
	{PolicyKeepsGoodValues, "2.1.282", true},
	{RepositoryCannotLoosen, "2.1.285", true},
	{DenyWriteBeatsAllow, "2.1.304", true},
	{DenySeesProgramPaths, "2.1.309", true},
	{StarStopsAtWorkingDirs, "2.1.317", true},
	{AutoAllowIsOptIn, "2.1.324", true},
	{DenySeesPastXargsFlags, "2.1.339", true},
	{HidesCredentials, "2.1.341", true},
}

// Changes lists every change, oldest first.
func Changes() []Change { return slices.Clone(changes) }

// Steps lists Oldest, and then each release that changed a behaviour or added a key. A release acts as
// the last step that is not newer than it.
func Steps() []Version {
	steps := []Version{Oldest}
	for _, change := range changes {
		steps = append(steps, change.Since)
	}
	for _, key := range keys {
		steps = append(steps, key.Since)
	}
	slices.SortFunc(steps, Compare)
	return slices.Compact(steps)
}

// Since gives the first release that has the behaviour.
func (b Behaviour) Since() Version {
	return changes[slices.IndexFunc(changes, func(c Change) bool { return c.Behaviour == b })].Since
}

// Earlier says what releases without the behaviour do, as a clause.
func (b Behaviour) Earlier() message.Message { return message.Keyed("release", string(b)) }

// Has reports whether the release has the behaviour.
func (v Version) Has(b Behaviour) bool { return v == "" || !v.Before(b.Since()) }
