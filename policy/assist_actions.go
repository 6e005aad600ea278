package policy

import (
	"strings"

	"sandline/policy/internal/amend"
	"sandline/policy/internal/assist"
	"sandline/policy/internal/config"
)

// A change that cannot be made, or would have no effect, is a Fix without edits.

func (s *Snapshot) tightening(change amend.Change) Fix {
	return Fix{ID: change.ID, Title: s.printer().Escaped(change.Title), Safe: true, change: change.Edit}
}

// Actions lists the ways to deny the rule, MCP server or host at the start of a selection, or
// failing that at its end. Their ids differ.
func (s *Snapshot) Actions(file string, start, end int) []Fix {
	f := s.settings.File(file)
	actions := assist.Actions(s.settings, f, start)
	if len(actions) == 0 {
		actions = assist.Actions(s.settings, f, end)
	}
	var fixes []Fix
	for _, action := range actions {
		fixes = append(fixes, s.tightening(action))
	}
	return fixes
}

// DenyPath keeps both tools and sandboxed commands from reading or changing a file or folder.
// The start folder and those above it cannot be denied.
func (s *Snapshot) DenyPath(path string) Fix {
	return s.tightening(amend.DenyPath(s.settings, amend.PathDenial{Target: path}))
}

// DenyWrite is like DenyPath, but leaves reading alone.
func (s *Snapshot) DenyWrite(path string) Fix {
	return s.tightening(amend.DenyPath(s.settings, amend.PathDenial{Target: path, WritesOnly: true}))
}

// DenyHost refuses a host to both WebFetch and sandboxed commands.
func (s *Snapshot) DenyHost(host string) Fix {
	return s.tightening(amend.DenyHost(s.settings, nil, host))
}

// AllowHost lets sandboxed commands reach a host. It changes the local settings if that works, and
// otherwise the user's; its title names the file. Trusted is as in SandboxOptions.
func (s *Snapshot) AllowHost(host string, trusted bool) Fix {
	if strings.Contains(host, "*") {
		return Fix{}
	}
	allowed, _ := s.Allow(Request{Action: "connect", Target: host, Trusted: trusted, CommandsOnly: true, Force: true})
	return allowed.Fix
}

// Harden gives the project's shared settings a sound baseline, and creates the file if need be.
func (s *Snapshot) Harden() Fix {
	return s.tightening(amend.Harden(s.settings, amend.FirstFile(s.settings, config.Project)))
}
