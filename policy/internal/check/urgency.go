package check

import (
	"slices"
)

// byUrgency lists checks in the order in which their findings are worth mending, within one severity:
// first what loses or leaks something now, then protections that are believed in and do not work,
// then doors that were left open on purpose. The rest come last.
var byUrgency = [...]string{
	"literal-secret", "invalid-json", "invalid-value", "duplicate-key", "remote-code", "boundary-breached", "unsandboxed-retry", "risky-workflow",
	"broken-hook", "not-loaded", "sandbox-not-enabled", "ineffective-rule", "misanchored-path", "ask-overrides-deny", "unknown-key", "one-sided-denial",
	"protection-overridden", "ignored-in-scope", "open-secrets", "unasked-read", "hook-approves", "bypass-mode", "risky-env", "excluded-command", "broad-write",
	"open-network", "weakened-isolation", "writable-helper", "broad-allow", "sandbox-fails-open", "old-release", "mcp-invalid", "mcp-plain-http",
	"mcp-auto-approved", "mcp-unpinned", "no-sandbox", "readable-credentials",
}

// Rank is lower for the findings of one severity that should be mended first.
func (f *Finding) Rank() int {
	rank := slices.Index(byUrgency[:], f.Check)
	if rank < 0 {
		rank = len(byUrgency)
	}
	return rank + int(f.stake)*(len(byUrgency)+1)
}

// A stake is what a finding costs, where that is less than a protection that is missing now.
type stake uint8

const (
	// latent is a protection or a tool that fails only in some cases, or a door that is open only under a skill.
	latent stake = iota + 1
	// convenience is something that does not work, and opens nothing.
	convenience
)

func (f *Finding) costs(s stake) *Finding {
	f.stake = max(f.stake, s)
	return f
}
