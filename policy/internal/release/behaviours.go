package release

import (
	"slices"
	"sync"

	"sandline/policy/message"
)

// A Behaviour is something that Claude Code has done since a certain release. Its text is its id.
type Behaviour string

// The behaviours. The catalogue's release.txt says what earlier releases did instead.
const (
	SkipsBadHooks             Behaviour = "skips-bad-hooks"
	RepositoryCannotBypass    Behaviour = "repository-cannot-bypass"
	DenySeesNestedCommands    Behaviour = "deny-sees-nested-commands"
	InputRedirectIsRead       Behaviour = "input-redirect-is-read"
	DenySeesSubstitutions     Behaviour = "deny-sees-substitutions"
	CopySourceIsRead          Behaviour = "copy-source-is-read"
	StrayHookDropsFile        Behaviour = "stray-hook-drops-file"
	BrokenPolicyStops         Behaviour = "broken-policy-stops"
	ExclusionNeedsWholeLine   Behaviour = "exclusion-needs-whole-line"
	PolicyKeepsGoodValues     Behaviour = "policy-keeps-good-values"
	PolicyCancelsSkillGrants  Behaviour = "policy-cancels-skill-grants"
	RepositoryCannotLoosen    Behaviour = "repository-cannot-loosen"
	DenyWriteBeatsAllow       Behaviour = "deny-write-beats-allow"
	RetryNeedsScopedRule      Behaviour = "retry-needs-scoped-rule"
	DenySeesProgramPaths      Behaviour = "deny-sees-program-paths"
	StarStopsAtWorkingDirs    Behaviour = "star-stops-at-working-dirs"
	RulesCoverAddedDirs       Behaviour = "rules-cover-added-dirs"
	AutoAllowIsOptIn          Behaviour = "auto-allow-is-opt-in"
	FirstCallAsksForVariables Behaviour = "first-call-asks-for-variables"
	DenySeesPastXargsFlags    Behaviour = "deny-sees-past-xargs-flags"
	HidesCredentials          Behaviour = "hides-credentials"
	AutoAllowObeysPathRules   Behaviour = "auto-allow-obeys-path-rules"
	ReadOnlyNeedsPlainLine    Behaviour = "read-only-needs-plain-line"
	XargsMeetsReadRules       Behaviour = "xargs-meets-read-rules"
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
	{DenySeesSubstitutions, "2.1.257", true},
	{CopySourceIsRead, "2.1.257", true},
	{StrayHookDropsFile, "2.1.257", false},
	{BrokenPolicyStops, "2.1.259", true},
	{ExclusionNeedsWholeLine, "2.1.277", true},
	{PolicyKeepsGoodValues, "2.1.282", true},
	{PolicyCancelsSkillGrants, "2.1.282", true},
	{RepositoryCannotLoosen, "2.1.285", true},
	{DenyWriteBeatsAllow, "2.1.304", true},
	{RetryNeedsScopedRule, "2.1.307", true},
	{DenySeesProgramPaths, "2.1.309", true},
	{StarStopsAtWorkingDirs, "2.1.317", true},
	{RulesCoverAddedDirs, "2.1.324", true},
	{AutoAllowIsOptIn, "2.1.324", true},
	{FirstCallAsksForVariables, "2.1.324", true},
	{DenySeesPastXargsFlags, "2.1.339", true},
	{HidesCredentials, "2.1.341", true},
	{AutoAllowObeysPathRules, "2.1.345", true},
	{ReadOnlyNeedsPlainLine, "2.1.347", true},
	{XargsMeetsReadRules, "2.1.347", true},
}

// Changes lists every change, oldest first.
func Changes() []Change { return slices.Clone(changes) }

// Steps lists Oldest, and then each release that changed a behaviour or added a key. A release acts as
// the last step that is not newer than it.
func Steps() []Version { return slices.Clone(steps()) }

var steps = sync.OnceValue(func() []Version {
	steps := []Version{Oldest}
	for _, change := range changes {
		steps = append(steps, change.Since)
	}
	for _, key := range keys {
		steps = append(steps, key.Since)
	}
	slices.SortFunc(steps, Compare)
	return slices.Compact(steps)
})

// Since gives the first release that has the behaviour.
func (b Behaviour) Since() Version {
	return changes[slices.IndexFunc(changes, func(c Change) bool { return c.Behaviour == b })].Since
}

// Earlier says what releases without the behaviour do, as a clause.
func (b Behaviour) Earlier() message.Message { return message.Keyed("release", string(b)) }

// Has reports whether the release has the behaviour.
func (v Version) Has(b Behaviour) bool { return v == "" || !v.Before(b.Since()) }
