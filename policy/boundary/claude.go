package boundary

import (
	"path"
	"slices"
	"strings"

	"sandline/platform/plan"
	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/ownfile"
	"sandline/policy/internal/release"
	"sandline/policy/internal/session"
	"sandline/policy/message"
)

type (
	// Start is a program that Claude Code is about to run.
	Start = session.Start
	// Started says what it is, and what it may do beyond the boundary of a command.
	Started = session.Started
)

// The kinds of Started.
const (
	Chore       = session.Chore
	Command     = session.Command
	Snapshot    = session.Snapshot
	Hook        = session.Hook
	Server      = session.Server
	Helper      = session.Helper
	SignIn      = session.SignIn
	Part        = session.Part
	Search      = session.Search
	SessionHook = session.SessionHook
)

// ClaudeProcess is one of the processes of "sandline claude".
type ClaudeProcess struct {
	// Argv is that of a program that Claude Code starts. Without it, the process is Claude Code itself.
	Argv    []string
	Started Started
	// AddDirs are the working directories that the user has added during the session.
	AddDirs []string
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
	profile.AddDirs = slices.Concat(o.AddDirs, p.AddDirs)
	profile.Reads, profile.Writes, profile.Programs = p.Reads, slices.Concat(p.Writes, p.Started.Writes), p.Programs
	if p.Argv != nil {
		profile.Subject, profile.Provider = grant.ClaudeChild, p.Started.Kind == SignIn
		profile.Names, profile.Code, profile.Logs = p.Started.Names, p.Started.Code, p.Started.Logs
		profile.Needs = p.Started.Needs
		return profile, p.Started.Name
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
	// RepositoryVariables names the variables that the repository's settings set.
	RepositoryVariables []string
	// Notes say what will not be as usual.
	Notes []message.Message

	settings  *config.Settings
	access    *grant.Access
	overrides session.Overrides
	known     session.Known
}

// PlanClaude plans a session of the Claude Code at a real path. It fails if the settings allow none.
func (s Settings) PlanClaude(program string, options Options) (ClaudePlan, error) {
	c := s.config
	if err := grant.Broken(c); err != nil {
		return ClaudePlan{}, err
	}
	access := grant.For(c, grant.Profile{Subject: grant.ClaudeItself, Trusted: options.Trusted, AddDirs: options.AddDirs})
	p := ClaudePlan{
		ConfigDir: c.ConfigDir, StateFile: c.StatePath(), PendingDir: s.PendingDir(),
		RepositoryVariables: session.RepositoryVariables(c), Notes: session.Limits(c), settings: c, access: access,
	}
	if version := c.ReleaseOf(program); !version.Measured() {
		p.Notes = append(p.Notes, message.New("claude.unrecorded-release", message.Text("release", string(version)),
			message.Text("oldest", string(release.Oldest)), message.Text("newest", string(release.Newest))))
	}
	if files := access.Files().Unloaded(); len(files) > 0 {
		short := func(file string) message.Message { return message.Quoted(c.Short(file)) }
		p.Notes = append(p.Notes, message.New("claude.unloaded", message.ShortList("files", message.Each(files, short))))
	}
	if hosts := access.UnreachedHooks(); len(hosts) > 0 {
		p.Notes = append(p.Notes, message.New("claude.unreached-hooks", message.ShortList("hosts", message.Each(hosts, message.Quoted))))
	}
	p.overrides.NoRead, p.overrides.NoEdit = access.ToolDenials()
	for _, file := range grant.For(c, grant.Profile{Subject: grant.ClaudeChild}).SettingsWithSecrets() { // its process must read the real file
		p.overrides.NoRead = append(p.overrides.NoRead, slices.Compact([]string{file.Path, c.Disk.Resolve(file.Path)})...)
	}
	p.known = session.Known{Program: program, Trusted: options.Trusted, Private: p.overrides.NoRead}
	return p, session.Refusal(c)
}

// Identify says what a start is, under the settings as they are now. Tools is the boundary of Claude Code itself.
func (p ClaudePlan) Identify(now Settings, tools *Sandbox, start Start) Started {
	known := p.known
	known.Trusted = known.Trusted || now.TrustRecorded()
	known.Fixed = func(program string) bool {
		return tools.Write(program).Decision != Allow && tools.Write(path.Dir(program)).Decision != Allow
	}
	return session.Identify(now.config, known, start)
}

// TrustRecorded reports whether the repository has settings, and the user's trust in the folder covers them.
func (s Settings) TrustRecorded() bool {
	return grant.For(s.config, grant.Profile{Subject: grant.Command}).Trusted()
}

// SessionFolders must be made for Claude Code, since a sandbox can open only what is there.
func (s Settings) SessionFolders() []string { return grant.SessionFolders(s.config) }

// PendingDir is the folder in which changes from "sandline claude" wait for the user's consent.
func (s Settings) PendingDir() string { return path.Join(s.config.ConfigDir, grant.PendingFolder) }

// Getenv reads a variable as Claude Code will see it, but without what an untrusted repository sets.
func (p ClaudePlan) Getenv(name string) string { return p.access.Getenv(name) }

// IsHousekeeping reports whether a file is one that Claude Code tidies or caches in ConfigDir, as
// opposed to one that people write there.
func (p ClaudePlan) IsHousekeeping(file string) bool {
	rest, inside := strings.CutPrefix(file, p.settings.Disk.Resolve(p.ConfigDir)+"/")
	return inside && grant.IsHousekeeping(rest)
}

// Unwrapped names the hooks and helpers that CLAUDE_CODE_SHELL_PREFIX does not reach.
func (p ClaudePlan) Unwrapped() []string { return session.Unwrapped(p.settings) }

// Settings gives the text of the file for Claude Code's --settings, and that which it must see in place of some
// managed files. They turn its own sandbox off, fix the "NAME=value" entries of env, keep its file
// tools from its own state, and add the session's hook.
func (p ClaudePlan) Settings(file string, env []string) (flag string, managed map[string]string) {
	overrides := p.overrides
	overrides.Env, overrides.NoRead = env, append(slices.Clip(overrides.NoRead), file)
	return session.Flag(p.settings, overrides), session.Managed(p.settings, overrides)
}

// Arguments gives Claude Code's arguments less --settings, which Settings has taken in.
func (p ClaudePlan) Arguments(args []string) []string {
	return session.WithoutSettings(p.settings, args)
}

func bashCall(input map[string]any, mode, dir string) decide.Call {
	return decide.Call{Tool: "Bash", Input: input, Mode: mode, Dir: dir}
}

// AutoAllows reports whether Claude Code would approve a Bash call, made with the shell in dir, only
// because its own sandbox is on.
func (s Settings) AutoAllows(input map[string]any, mode, dir string) bool {
	return session.AutoAllows(s.config, bashCall(input, mode, dir))
}

// Excludes reports whether sandbox.excludedCommands takes a command out of Claude Code's own sandbox.
func (s Settings) Excludes(command, dir string) bool {
	return session.Leaves(s.config, bashCall(map[string]any{"command": command}, "default", dir))
}

// AllowsRetries reports whether the model may ask to run a command outside the sandbox.
func (s Settings) AllowsRetries() bool {
	return !s.config.Effective().Sandbox.AllowUnsandboxed.When(false).Set()
}

// IsProcessState reports whether Claude Code's process can reach a path whatever Read and Write say of
// its file tools, which permission rules keep from it.
func (b *Sandbox) IsProcessState(file string) bool {
	disk := b.settings.config.Disk
	return b.access.ProcessState().Covers(disk, disk.Resolve(file))
}

// Newcomers lists, as the disk is now, what Claude Code's process must not see although it came after
// its start, and the folders and files to watch for more.
// MovedTo are the folders of its conversations' transcripts.
func (b *Sandbox) Newcomers(movedTo []string) (hidden []plan.Path, folders, files []string) {
	entries, folders, files := b.access.Newcomers(movedTo)
	return b.tags.Paths(entries), folders, files
}
