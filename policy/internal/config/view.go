package config

// A View is the circumstances under which the same files are judged.
type View struct {
	// OS is "linux", "macos" or "windows".
	OS string
	// Release is the version of Claude Code, or "" for the newest that is known.
	Release string
	// Untrusted is the time before the user accepts the folder's trust dialog, and every "claude -p"
	// in a folder where they never did.
	Untrusted bool
	// Via is the skill, command or subagent that is active, if any.
	Via *Extension
}

// View gives the circumstances of these settings. Change it and pass it to Under.
func (s *Settings) View() View { return View{s.OS, s.Release, s.Untrusted, s.Via} }

// Under gives the same files under other circumstances. No file is read twice.
func (s *Settings) Under(view View) *Settings {
	if view == s.View() {
		return s
	}
	session, via := s.Session(), view.Via
	if view.Via = nil; view != session.View() {
		session = session.fork()
		session.OS, session.Untrusted = view.OS, view.Untrusted
		if session.setRelease(view.Release); session.older != s.older {
			session.Files, session.ConfigDir, session.outranking = nil, s.startConfigDir, map[*File]*File{}
			session.loadFiles()
		}
	}
	if via == nil {
		return session
	}
	within := session.fork()
	within.Via, within.session = via, session
	return within
}

// Within gives the settings while a skill, command or subagent is active.
func (s *Settings) Within(e *Extension) *Settings {
	view := s.View()
	view.Via = e
	return s.Under(view)
}

// Session gives the settings with no skill, command or subagent active. What does not depend on
// those, such as the sandbox, is derived from it, and so only once.
func (s *Settings) Session() *Settings {
	if s.session != nil {
		return s.session
	}
	return s
}

// fork copies what was read, and nothing that was derived from it.
func (s *Settings) fork() *Settings {
	return &Settings{
		Input: s.Input, Repository: s.Repository, Files: s.Files, Flags: s.Flags, Via: s.Via,
		startConfigDir: s.startConfigDir, outranking: s.outranking, repaired: s.repaired, installsOwnPlugins: s.installsOwnPlugins,
	}
}

// Repaired is the view in which broken files count as far as they can be read.
func (s *Settings) Repaired() *Settings {
	type repaired struct{ *Settings }
	for _, f := range s.Files {
		if !s.repaired && (f.Status == Dropped || f.Status == Fatal) {
			return Derive(s, func(s *Settings) repaired {
				view := s.Session().fork()
				view.repaired = true
				return repaired{view.Within(s.Via)}
			}).Settings
		}
	}
	return s
}
