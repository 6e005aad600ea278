// Package grant turns merged settings into what a sandboxed command may read, write and reach.
package grant

import (
	"sync"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decision"
	"sandline/policy/internal/release"
	"sandline/policy/message"
)

// Access is the boundary of one sandbox. It is safe for concurrent use.
type Access struct {
	settings  *config.Settings
	effective *config.Effective
	profile   Profile

	files  func() *Files
	hosts  func() *Hosts
	nevers func() []Never

	mu    sync.Mutex
	notes []message.Message
	held  []config.Value
}

// Of gives the access that Claude Code's own sandbox grants in a trusted folder, were it on.
func Of(s *config.Settings) *Access {
	return config.Derive(s.Session(), func(s *config.Settings) *Access { return For(s, Profile{Subject: ClaudeCommand, Trusted: true}) })
}

// For gives the access of a profile.
func For(s *config.Settings, profile Profile) *Access {
	if profile.Subject != ClaudeCommand {
		s = s.As(release.Newest)
	}
	profile.Trusted = profile.Trusted || trustRecorded(s)
	a := &Access{settings: s, effective: s.Effective(), profile: profile}
	a.files, a.hosts, a.nevers = sync.OnceValue(a.buildFiles), sync.OnceValue(a.buildHosts), sync.OnceValue(a.findNevers)
	return a
}

// Files gives the limits on reading and writing.
func (a *Access) Files() *Files { return a.files() }

// Hosts gives the limits on connecting.
func (a *Access) Hosts() *Hosts { return a.hosts() }

// Decision is the answer to a request for access.
type Decision = decision.Decision

const (
	Allow      = decision.Allow
	Ask        = decision.Ask
	Deny       = decision.Deny
	Classifier = decision.Classifier
)

// Verdict is a decision with its cause.
type Verdict struct {
	Decision Decision
	Origin
	// Remedy says how to go on without a grant.
	Remedy message.Message
	// Grant is the path or host, if a grant could open it. Which one is sound is for package setup to say.
	Grant string
	// Named is set when an entry names this very host, and not by a wildcard.
	Named bool
}

// Allowed reports whether access needs nobody's approval.
func (v Verdict) Allowed() bool { return v.Decision == Allow }

func (a *Access) linux() bool { return a.settings.OS == "linux" }
