package policy

import "sandline/policy/internal/assist"

// A change that cannot be made, or would have no effect, is a Fix without edits.

func (s *Snapshot) tightening(action assist.Action) Fix {
	return Fix{Title: s.Mask(action.Title), Safe: true, change: action.Change}
}

// Actions lists the ways to deny the rule, MCP server or host at the start of a selection, or
// failing that at its end. Their titles differ.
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
	return s.tightening(assist.DenyPath(s.settings, path, false))
}

// DenyWrite is like DenyPath, but leaves reading alone.
func (s *Snapshot) DenyWrite(path string) Fix {
	return s.tightening(assist.DenyPath(s.settings, path, true))
}

// DenyHost refuses a host to both WebFetch and sandboxed commands.
func (s *Snapshot) DenyHost(host string) Fix { return s.tightening(assist.DenyHost(s.settings, host)) }

// AllowHost lets sandboxed commands reach a host. It changes the local settings if that works, and
// otherwise the user's; its title names the file. Trusted is as in SandboxOptions.
func (s *Snapshot) AllowHost(host string, trusted bool) Fix {
	action := assist.AllowHost(s.settings, host, trusted)
	return Fix{Title: action.Title, change: action.Change}
}

// Harden gives the project's shared settings a sound baseline, and creates the file if need be.
func (s *Snapshot) Harden() Fix { return s.tightening(assist.Harden(s.settings)) }
