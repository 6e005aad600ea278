package boundary

import (
	"path"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/ownfile"
	"sandline/policy/internal/session"
	"sandline/policy/message"
)

// ClaudeProcess is one of the processes of "sandline claude".
type ClaudeProcess struct {
	// Argv and Env are those of a program that Claude Code starts. Without Argv, the process is
	// Claude Code itself.
	Argv, Env []string
	// StandIn is the folder that Claude Code takes for its configuration folder.
	StandIn string
	// Reads and Writes are the session's own files, which no setting closes. Programs may not change.
	Reads, Writes, Programs []string
}

// profile gives the profile that the options ask for, and the name of a hook, server or helper.
func (o Options) profile(s *config.Settings) (profile grant.Profile, name string) {
	profile = grant.Profile{Subject: grant.Command, AddDirs: o.AddDirs, Trusted: o.Trusted}
	p := o.Claude
	if p == nil {
		return profile, ""
	}
	profile.StandIn, profile.Reads, profile.Writes, profile.Programs = p.StandIn, p.Reads, p.Writes, p.Programs
	if p.Argv != nil {
		profile.Subject = grant.ClaudeChild
		name, profile.Names = session.Identify(s, o.Trusted, p.Argv, p.Env)
		return profile, name
	}
	profile.Subject = grant.ClaudeItself
	if len(ownfile.Grants(s)) > 0 { // finding the names reads every skill and plugin
		profile.Names = session.NamesOfItself(s, o.Trusted)
	}
	return profile, ""
}

// ClaudePlan is what "sandline claude" must prepare for Claude Code. Its paths are absolute.
type ClaudePlan struct {
	// ConfigDir and StateFile are the user's own. PendingDir takes changes that wait for consent.
	ConfigDir, StateFile, PendingDir string
	// Shared names the entries of ConfigDir that Claude Code reads in place, and Transcripts those of
	// its "projects" folder that are this project's.
	Shared, Transcripts []string
	// Trusted tells whether the repository's settings may widen the boundary.
	Trusted bool
	// RepositoryVariables names the variables that the repository's settings set.
	RepositoryVariables []string
	// Notes say what will not be as usual.
	Notes []message.Message

	settings *config.Settings
	access   *grant.Access
}

// ClaudePlan plans a session. It fails if the settings allow none.
func (s Settings) ClaudePlan(trusted bool) (ClaudePlan, error) {
	c := s.config
	if err := grant.Broken(c); err != nil {
		return ClaudePlan{}, err
	}
	recorded, _ := c.TrustRecorded()
	access := grant.For(c, grant.Profile{Subject: grant.ClaudeItself, Trusted: trusted || recorded})
	plan := ClaudePlan{
		ConfigDir: c.ConfigDir, StateFile: c.StatePath(), PendingDir: s.PendingDir(),
		Shared: grant.SharedEntries(c), Transcripts: grant.Transcripts(c), Trusted: access.Trusted(),
		RepositoryVariables: session.RepositoryVariables(c), settings: c, access: access,
	}
	plan.Notes = session.Limits(c)
	return plan, session.Refusal(c)
}

// PendingDir is the folder in which changes from "sandline claude" wait for the user's consent.
func (s Settings) PendingDir() string { return path.Join(s.config.ConfigDir, grant.PendingFolder) }

// Getenv reads a variable as Claude Code will see it, but without what an untrusted repository sets.
func (p ClaudePlan) Getenv(name string) string { return p.access.Getenv(name) }

// OwnsTranscripts reports whether a new entry of the "projects" folder is this project's.
func (p ClaudePlan) OwnsTranscripts(name string) bool { return grant.OwnsTranscripts(p.settings, name) }

// IsHousekeeping reports whether a file is one that Claude Code tidies or caches in ConfigDir, as
// opposed to one that people write there.
func (p ClaudePlan) IsHousekeeping(file string) bool {
	rest, inside := strings.CutPrefix(file, p.settings.Disk.Resolve(p.ConfigDir)+"/")
	return inside && grant.IsHousekeeping(rest)
}

// Unwrapped names the hooks and helpers that CLAUDE_CODE_SHELL_PREFIX does not reach.
func (p ClaudePlan) Unwrapped() []string { return session.Unwrapped(p.settings) }

// Settings gives the text for Claude Code's --settings, and that which it must see in place of some
// managed files. They turn its own sandbox off, fix the "NAME=value" entries of env, keep its file
// tools from its private files in standIn, and add a hook that runs approver in place of auto-allow.
func (p ClaudePlan) Settings(standIn, approver string, env []string) (flag string, managed map[string]string) {
	overrides := session.Overrides{Env: env, StandIn: standIn, Approver: approver}
	return session.Flag(p.settings, overrides), session.Managed(p.settings, overrides)
}

// Arguments gives Claude Code's arguments less --settings, which Settings has taken in.
func (p ClaudePlan) Arguments(args []string) []string {
	return session.WithoutSettings(p.settings, args)
}

// SandboxApproves reports whether Claude Code would approve a call, made with the shell in dir, only
// because its own sandbox is on.
func (s Settings) SandboxApproves(tool string, input map[string]any, mode, dir string) bool {
	return session.AutoAllows(s.config, decide.Call{Tool: tool, Input: input, Mode: mode, Dir: dir})
}
