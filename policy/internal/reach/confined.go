package reach

import (
	"fmt"
	"strings"
	"sync"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decision"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/outside"
)

// accesses keeps each of sandline's own boundaries that a question has needed.
type accesses struct{ byProfile sync.Map }

func accessFor(s *config.Settings, profile grant.Profile) *grant.Access {
	// Like Claude Code's own sandbox, these are judged for a folder that the user trusts.
	profile.Trusted = true
	known, key := config.Derive(s.Session(), func(*config.Settings) *accesses { return &accesses{} }), fmt.Sprint(profile)
	access, found := known.byProfile.Load(key)
	if !found {
		access, _ = known.byProfile.LoadOrStore(key, grant.For(s.Session(), profile))
	}
	return access.(*grant.Access)
}

// CommandAccess gives the boundary of the agent's commands: Claude Code's own sandbox or, inside
// "sandline claude", sandline's.
func CommandAccess(s *config.Settings, inside bool) *grant.Access {
	if inside {
		return accessFor(s, grant.Profile{Subject: grant.ClaudeChild})
	}
	return grant.Of(s.Session())
}

// Confinement gives the boundary that sandline holds around a hook, helper or server, or nil if it
// runs with all of the user's rights. Inside is set for a session under "sandline claude".
func Confinement(s *config.Settings, item outside.Item, inside bool) *grant.Access {
	var commands []outside.Command
	for _, c := range outside.Commands(s) {
		if c.Value == item.Value {
			commands = append(commands, c)
		}
	}
	// What a remote server does is beyond any sandbox here, and Windows has none.
	if len(commands) == 0 || item.Value.Get("url") != nil || s.OS == "windows" {
		return nil
	}
	if inside {
		kind := strings.TrimPrefix(string(item.Kind), "mcp-")
		return accessFor(s, grant.Profile{Subject: grant.ClaudeChild, Names: []string{kind + ":" + item.Name}})
	}
	if wrapper, found := commands[0].Wrapper(s); found && len(commands) == 1 {
		return accessFor(s, grant.Profile{Subject: grant.Command, AddDirs: wrapper.AddDirs})
	}
	return nil
}

// sandboxVerdict says what the sandbox around commands makes of the action.
func (f *finder) sandboxVerdict(at subject) grant.Verdict {
	if f.inside {
		return f.verdictOf(CommandAccess(f.settings, true), at, "")
	}
	return f.verdictOf(CommandAccess(f.settings, false), at, f.mode)
}

// toolVerdict is sandboxVerdict for Claude Code itself, which only "sandline claude" confines.
func (f *finder) toolVerdict(at subject) grant.Verdict {
	return f.verdictOf(accessFor(f.settings, grant.Profile{Subject: grant.ClaudeItself}), at, "")
}

func (f *finder) verdictOf(access *grant.Access, at subject, mode string) grant.Verdict {
	switch f.action {
	case Read:
		return access.Files().Read(at.path)
	case Write:
		return access.Files().Write(at.path)
	}
	return access.Hosts().Connect(at.host, at.port, mode)
}

// tryConfined shows that sandline's sandbox keeps hooks and servers from the target. One that it lets
// through is an Outsider, since what it does is not known.
func (f *finder) tryConfined(subjects []subject) {
	for _, item := range outside.List(f.settings) {
		if access := Confinement(f.settings, item, f.inside); access != nil {
			if verdict, at := f.widestIn(access, subjects); !verdict.Allowed() {
				f.tried = append(f.tried, confine(Route{Kind: Confined, Decision: decision.Allow, Subject: at.String()}, verdict))
			}
		}
	}
}

func (f *finder) widestIn(access *grant.Access, subjects []subject) (widest grant.Verdict, at subject) {
	for i, other := range subjects {
		if verdict := f.verdictOf(access, other, ""); i == 0 || verdict.Decision.Wider(widest.Decision) {
			widest, at = verdict, other
		}
	}
	return widest, at
}
