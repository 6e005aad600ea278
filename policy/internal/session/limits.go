package session

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/decision"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/outside"
	"sandline/policy/message"
)

// AutoAllows reports whether Claude Code would approve a call because its own sandbox is on.
func AutoAllows(s *config.Settings, call decide.Call) bool {
	verdict := decide.For(s).Decide(call)
	return verdict.Decision == decision.Allow && verdict.Sandboxed && slices.ContainsFunc(verdict.Because, func(r decide.Reason) bool {
		return r.Source.Set() && r.Source == s.Effective().Sandbox.AutoAllow.By
	})
}

// Refusal says why no session can start under these settings, if none can.
func Refusal(s *config.Settings) error {
	if by := s.Effective().Sandbox.Enabled.When(true); by.Set() && by.File.Scope == config.Managed && s.OS != "linux" {
		return message.New("claude.managed-on-macos", message.Text("file", by.File.Path)).Err()
	}
	return nil
}

// Limits says what will not be as usual under these settings.
func Limits(s *config.Settings) []message.Message {
	var notes []message.Message
	off := s.Effective().DisableAllHooks.When(true)
	noHooks := s.Flags.Bare.Set() || s.Flags.SafeMode.Set() || off.Set() && off.File.Scope == config.Managed ||
		onlyManagedHooksRun(s) && (s.OS != "linux" || len(managedFiles(s)) == 0)
	if noHooks {
		notes = append(notes, message.New("claude.no-hooks"))
	}
	if s.OS == "macos" {
		notes = append(notes, message.New("claude.macos"))
	}
	if unknown := unknownFlags(s); len(unknown) > 0 {
		notes = append(notes, message.New("claude.unknown-flags", message.ShortList("flags", message.Each(unknown, message.Quoted))))
	}
	remote, _ := s.Disk.ReadFile(path.Join(s.ConfigDir, "remote-settings.json"))
	if strings.Contains(remote, `"sandbox"`) {
		if enabled := jsontree.Parse(remote).Root.Get("sandbox", "enabled"); enabled != nil && enabled.Bool {
			notes = append(notes, message.New("claude.remote-sandbox"))
		}
	}
	return notes
}

// unknownFlags leaves out the flags that "check" cannot judge but a session can: what they load is confined.
func unknownFlags(s *config.Settings) (flags []string) {
	for _, word := range s.Flags.Unknown {
		if name, _, _ := strings.Cut(word.Str, "="); strings.HasPrefix(name, "-") && name != "--permission-prompt-tool" && name != "--plugin-url" {
			flags = append(flags, name)
		}
	}
	return flags
}

// Leaves reports whether Claude Code would run a command outside its own sandbox, as an excluded one.
func Leaves(s *config.Settings, call decide.Call) bool {
	engine := decide.For(s)
	return engine.SandboxOn() && len(s.Effective().Sandbox.Excluded.Items) > 0 && !engine.Decide(call).Sandboxed
}

// Unwrapped names what CLAUDE_CODE_SHELL_PREFIX does not wrap: hooks with "args", and most helpers.
func Unwrapped(s *config.Settings) []string {
	var names []string
	for _, c := range outside.Commands(s) {
		wrapped := c.Kind == outside.Server && c.Argv != nil || c.Kind == outside.Hook && c.Argv == nil || c.Name == "statusLine"
		if !wrapped {
			names = append(names, namesOf(s, c)[0])
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// RepositoryVariables names the variables that the repository's settings give Claude Code.
func RepositoryVariables(s *config.Settings) []string {
	var names []string
	for _, v := range s.Effective().Variables {
		if v.File.Scope.InRepository() {
			names = append(names, v.Name())
		}
	}
	return names
}
