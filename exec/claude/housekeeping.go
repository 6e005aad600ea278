package claude

import (
	"strconv"
	"strings"

	"sandline/exec"
	"sandline/exec/event"
	"sandline/platform"
)

// markHousekeeping keeps Claude Code's own chores from counting as blocks of the user's work.
func (s *session) markHousekeeping(e event.Event) event.Event {
	if e.Source == event.FromClaude && e.Blocked && s.isHousekeeping(e) {
		e.Harmless, e.Allow, e.Remedy = true, "", ""
	}
	return e
}

// isHousekeeping tells whether Claude Code was stopped at something that nobody need hear of: what
// it does unasked and does well without, or a save that is kept for consent.
func (s *session) isHousekeeping(e event.Event) bool {
	if e.Kind == event.Network {
		// Its sockets, and this port, lead to the desktop, an editor or other sessions.
		return e.Path != "" || strconv.Itoa(e.Port) == s.plan.Getenv("CLAUDE_CODE_SSE_PORT")
	}
	if _, held := s.held.Load(e.Path); held || s.plan.IsHousekeeping(e.Path) {
		return true
	}
	name, inHome := strings.CutPrefix(e.Path, platform.RealPath(s.options.Settings.Home)+"/")
	for _, pattern := range housekeepingInHome {
		if inHome && (exec.Covers(pattern, name) || strings.HasPrefix(pattern, name+"/")) { // or a missing folder on the way
			return true
		}
	}
	return false
}

// housekeepingInHome are its installer's records, its caches, and its link handler. It also adds the
// local settings to git's global ignore file.
var housekeepingInHome = []string{
	".local/state/claude", ".local/share/claude", ".cache/claude*", "Library/Caches/claude*",
	".local/share/applications", ".config/git/ignore",
}
