package policy

import (
	"sandline/policy/internal/amend"
	"sandline/policy/internal/setup"
	"sandline/policy/internal/toolchain"
	"sandline/policy/message"
)

// A Proposal is a change that a user has asked for. It has no edits if all is as it should be.
type Proposal struct {
	Fix
	// Folders must be created, where they are missing, for the change to take effect.
	Folders []string
	// Notes are sentences to show with it.
	Notes []string
	// Advice holds the same sentences as data, for an editor that offers an action in place of a flag.
	Advice []message.Message
	// Hides is a path of which git's history should hold no copy, if there is one. Only git can tell.
	Hides string
}

func (s *Snapshot) propose(c amend.Change, tightens bool) Proposal {
	p := Proposal{Fix: Fix{ID: c.ID, Safe: tightens, change: c.Edit}, Folders: c.Folders, Advice: c.Notes, Hides: c.Hides}
	if !c.Title.IsZero() {
		p.Title = s.printer().Text(c.Title)
	}
	for _, note := range c.Notes {
		p.Notes = append(p.Notes, s.printer().Text(note))
	}
	return p
}

// InitOptions are the choices of someone who sets a project up.
type InitOptions struct {
	// Scope is "local", "user", "managed" or, by default, "project".
	Scope string
	// AutoAllow lets sandboxed commands run with no prompt, but for the destructive ones.
	AutoAllow bool
	// Toolchains are set up beside those that are detected.
	Toolchains []string
	// Trusted is as in SandboxOptions.
	Trusted bool
	// Mode is the permission mode that sessions start in. If it is empty, one that is set stays.
	Mode string
	// OpenHome leaves the home folder readable.
	OpenHome bool
	// Require makes Claude Code refuse to work unless "sandline claude" started it.
	Require bool
}

// Toolchains lists the package managers and build tools that Init knows.
func Toolchains() []string { return toolchain.Names() }

// Init gives the baseline of Harden, with caches and registries for the project's toolchains.
func (s *Snapshot) Init(options InitOptions) (Proposal, error) {
	change, err := setup.Init(s.settings, setup.InitOptions(options))
	return s.propose(change, false), err
}

// A Request names something to allow or deny.
type Request struct {
	// Action is "read", "write", "connect" or, for Allow, "cache", "push" or "secret".
	Action string
	// Target is a file or folder, which may start with "~/" or be relative to the start folder; a
	// host, with or without a port; "unix:" and a socket's path; one of Toolchains; a pattern of
	// branches; or the name of a variable.
	Target string
	// Scope is "project", "local" or "user". If it is empty, one is chosen.
	Scope string
	// Trusted is as in SandboxOptions.
	Trusted bool
	// CommandsOnly makes Allow leave the agent's file and web tools as they are.
	CommandsOnly bool
	// Force makes Allow grant what is risky, with the risks as notes.
	Force bool
	// For makes Allow grant to one hook, server, helper or command alone, as in "command:npm run dev".
	For string
	// Host is where a secret's real value may go. Visible passes the secret in as it is instead.
	Host    string
	Visible bool
	// Show is what Deny puts, read-only, in the place of a hidden path.
	Show string
	// AcceptHistory is the reason for which Deny accepts a copy of the path in git's history.
	AcceptHistory string
}

// Allow opens a path or host to sandboxed commands and to the agent's tools, in a file where that
// takes effect. Its error says why the target cannot be opened, or should not be.
func (s *Snapshot) Allow(r Request) (Proposal, error) {
	change, err := setup.Allow(s.settings, setup.Request(r))
	return s.propose(change, false), err
}

// Deny closes a path or host to both. Denying a read also denies changes.
func (s *Snapshot) Deny(r Request) (Proposal, error) {
	change, err := setup.Deny(s.settings, setup.Request(r))
	return s.propose(change, true), err
}

// A Block is something that the sandbox stopped.
type Block struct {
	// Action is "read", "write" or "connect".
	Action string
	// Target is an absolute path, or a host as sandbox.network.allowedDomains would spell it.
	// A path ends in a slash if the command tried to make a folder there.
	Target string
	// For names the hook, server or helper that was blocked, as in Request.
	For string
}

// Remedy gives the narrowest request that would end a block and earn no warning, and the command
// that makes it. The command is "" if there is none. Trusted is as in SandboxOptions.
func (s *Snapshot) Remedy(b Block, trusted bool) (r Request, command string) {
	remedy := setup.RemedyFor(s.settings, setup.Block(b), trusted)
	if s.Mask(remedy.Command) != remedy.Command {
		return Request{}, "" // with its secret hidden, it would name something else
	}
	return Request(remedy.Request), remedy.Command
}

// Unblock joins the remedies of several blocks into one change.
func (s *Snapshot) Unblock(blocks []Block, trusted bool) Proposal {
	converted := make([]setup.Block, len(blocks))
	for i, b := range blocks {
		converted[i] = setup.Block(b)
	}
	return s.propose(setup.Unblock(s.settings, converted, trusted), false)
}

// AutoAllows reports whether sandboxed commands run with no prompt.
func (s *Snapshot) AutoAllows() bool { return s.settings.Effective().Sandbox.AutoAllow.On }
