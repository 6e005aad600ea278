package boundary

import (
	"path"

	"sandline/policy/internal/grant"
)

// A Never is one path or host that a "never" entry names.
type Never struct {
	// Verb is "read", "write" or "connect", and Written the target as the entry spells it.
	Verb, Written string
	// Path and Glob are as in plan.Path. Host is set in their place for "connect".
	Path, Glob, Host string
	// AcceptedCopy is the reason for which the entry accepts a copy in git's history, if it does.
	AcceptedCopy string
	Source       Source
}

// Name is the whole path or the host.
func (n Never) Name() string { return path.Join(n.Path, n.Glob) + n.Host }

// Nevers lists what the boundary holds whatever else the settings say.
func (b *Sandbox) Nevers() []Never {
	var nevers []Never
	for _, entry := range b.access.Nevers() {
		n := Never{Verb: entry.Verb, Written: entry.Target, AcceptedCopy: entry.AcceptHistory.Text(), Source: sourceOf(grant.Origin{Value: entry.Source})}
		if entry.Verb == "connect" {
			n.Host = entry.Host.String()
			nevers = append(nevers, n)
		}
		for _, e := range entry.Paths {
			n.Path, n.Glob = e.Path, e.Glob
			nevers = append(nevers, n)
		}
	}
	return nevers
}
