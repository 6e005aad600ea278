package exec

import (
	"context"

	"sandline/exec/internal/proxy"
	"sandline/policy"
)

// A reading is what the settings files said at one moment.
type reading struct {
	*policy.Sandbox // nil if a file is broken
	files           []policy.File
	err             error
}

// A boundary is the last whole reading that has settled.
type boundary struct {
	reading
	// pending is the newest whole reading that has not settled yet, if there is one.
	pending *policy.Sandbox
	// unsettled are the readings that a broken file kept from settling. Their denials count.
	unsettled []*policy.Sandbox
	// replaced is closed once another boundary has taken this one's place.
	replaced chan struct{}
}

// host judges a connection. If a change that has not settled would judge it
// otherwise, it waits: so nothing passes a new denial, or a file in mid-save.
func (s *settings) host(ctx context.Context, target proxy.Target) policy.Access {
	for {
		b := s.current()
		access, agreed := b.stricter(target.Host, target.Port)
		if agreed {
			return access
		}
		select {
		case <-b.replaced:
		case <-ctx.Done():
			return access
		}
	}
}

// stricter gives the stricter of the settled and the pending answer.
func (b *boundary) stricter(host string, port int) (access policy.Access, agreed bool) {
	access = b.Host(host, port)
	for _, other := range b.unsettled {
		if denial := other.Host(host, port); denial.Decision == "deny" && denial.Source.Location.File != "" {
			access = denial
		}
	}
	if b.pending == nil {
		return access, true
	}
	next := b.pending.Host(host, port)
	agreed, named := next.Decision == access.Decision, next.Named && access.Named
	if access.Decision == "allow" || next.Decision == "deny" {
		access = next
	}
	access.Named = named
	return access, agreed
}
