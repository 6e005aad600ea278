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
type InitOptions = setup.InitOptions

// Toolchains lists the package managers and build tools that Init knows.
func Toolchains() []string { return toolchain.Names() }

// Init gives the baseline of Harden, with caches and registries for the project's toolchains.
func (s *Snapshot) Init(options InitOptions) (Proposal, error) {
	change, err := setup.Init(s.settings, options)
	return s.propose(change, false), err
}

// A Request names something to allow or deny.
type Request = setup.Request

// Allow opens a path or host to sandboxed commands and to the agent's tools, in a file where that
// takes effect. Its error says why the target cannot be opened, or should not be.
func (s *Snapshot) Allow(r Request) (Proposal, error) {
	change, err := setup.Allow(s.settings, r)
	return s.propose(change, false), err
}

// Deny closes a path or host to both. Denying a read also denies changes.
func (s *Snapshot) Deny(r Request) (Proposal, error) {
	change, err := setup.Deny(s.settings, r)
	return s.propose(change, true), err
}

// A Block is something that the sandbox stopped.
type Block = setup.Block

// Remedy gives the narrowest request that would end a block and earn no warning, and the command
// that makes it. The command is "" if there is none. Trusted is as in SandboxOptions.
func (s *Snapshot) Remedy(b Block, trusted bool) (r Request, command string) {
	remedy := setup.RemedyFor(s.settings, b, trusted)
	if s.Mask(remedy.Command) != remedy.Command {
		return Request{}, "" // with its secret hidden, it would name something else
	}
	return remedy.Request, remedy.Command
}

// Unblock joins the remedies of several blocks into one change.
func (s *Snapshot) Unblock(blocks []Block, trusted bool) Proposal {
	return s.propose(setup.Unblock(s.settings, blocks, trusted), false)
}

// AutoAllows reports whether sandboxed commands run with no prompt.
func (s *Snapshot) AutoAllows() bool { return s.settings.Effective().Sandbox.AutoAllow.On }
