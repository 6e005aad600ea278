package boundary

import (
	"slices"
	"sync"

	"sandline/platform/plan"
	"sandline/policy/internal/config"
	"sandline/policy/internal/decision"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/session"
	"sandline/policy/message"
)

// Options are the choices of someone who runs a command.
type Options struct {
	// Mode is the permission mode; empty means "default".
	Mode string
	// AddDirs are further working directories.
	AddDirs []string
	// Trusted lets the repository's settings widen the sandbox even where Claude Code has no
	// record of the folder being trusted.
	Trusted bool
	// Line is the one command that the boundary is for, if there is one. Grants can name it.
	Line string
	// Claude, if set, asks for the boundary of a process of "sandline claude".
	Claude *ClaudeProcess
}

// Sandbox is the boundary of one program. Its methods are safe for concurrent use.
type Sandbox struct {
	// Name is that of the hook, server or helper that it is for, such as "server:db", if it is for one.
	Name string

	// SetEnv holds "NAME=value" entries for the command, and UnsetEnv the names it must not see.
	SetEnv, UnsetEnv []string

	// LoopbackPorts are the ports of this machine that are allowed by number.
	LoopbackPorts []int
	// HTTPProxyPort and SOCKSProxyPort, unless 0, name the user's own proxy, which replaces the filter.
	HTTPProxyPort, SOCKSProxyPort int

	settings Settings
	access   *grant.Access
	mode     string
	tags     grant.Tags
	plan     func() plan.Plan
}

// Source says where a part of the boundary comes from.
type Source struct {
	// Rule quotes the setting, with secrets masked, or describes the default.
	Rule message.Message
	// File is empty for a default.
	File string
	Line int
}

func sourceOf(o grant.Origin) Source {
	source := Source{Rule: o.Message()}
	if v := o.Value; v.Set() {
		source.File = v.File.Path
		source.Line, _ = v.File.Position(v.Start)
	}
	return source
}

// Decision is the answer to a request for access.
type Decision = decision.Decision

// The decisions. Only a host can get Ask.
const (
	Allow = decision.Allow
	Ask   = decision.Ask
	Deny  = decision.Deny
)

// Access is the sandbox's answer about one path or host.
type Access struct {
	Decision Decision
	Source   Source
	// Remedy says how to go on without a grant.
	Remedy message.Message
	// Named is set when an entry allows this very host or address, and not by a wildcard.
	Named bool
	// Grant is the path or host, if a grant could open it. For names the hook, server or helper
	// that such a grant should be for, and is empty for a command.
	Grant, For string
}

// Sandbox works out the boundary for running commands. It fails if Claude Code would drop a
// settings file, since that file's denials would be lost.
func (s Settings) Sandbox(options Options) (*Sandbox, error) {
	if err := grant.Broken(s.config); err != nil {
		return nil, err
	}
	profile, name := options.profile(s.config)
	if options.Line != "" {
		profile.Names = session.CommandNames(s.config, options.Line)
	}
	access := grant.For(s.config, profile)
	if err := access.Unheld(); err != nil {
		return nil, err
	}
	hosts := access.Hosts()
	box := &Sandbox{
		Name:          name,
		LoopbackPorts: hosts.LoopbackPorts(), HTTPProxyPort: portOf(hosts.HTTPProxy), SOCKSProxyPort: portOf(hosts.SOCKSProxy),
		settings: s, access: access, mode: options.Mode,
	}
	box.plan = sync.OnceValue(func() plan.Plan { return access.SessionPlan(&box.tags) })
	set, removed := access.Environment()
	for _, variable := range set {
		box.SetEnv = append(box.SetEnv, variable.Name+"="+variable.Text)
	}
	for _, variable := range removed {
		box.UnsetEnv = append(box.UnsetEnv, variable.Name)
	}
	return box, nil
}

func portOf(v config.Value) int {
	if !v.Set() {
		return 0
	}
	return int(v.Num)
}

// Settings are those that the boundary was worked out from.
func (b *Sandbox) Settings() Settings { return b.settings }

// Plan gives what the operating system must enforce. The first call looks at the disk. Callers share
// its lists, so they must copy one before they add to it.
func (b *Sandbox) Plan() plan.Plan { return b.plan() }

// SourceOf finds the rule behind a tag of the plan. Its Rule is empty if the tag is another's.
func (b *Sandbox) SourceOf(tag string) Source { return sourceOf(b.tags.Origin(tag)) }

// Notes say what was left out or read more strictly.
func (b *Sandbox) Notes() []message.Message {
	b.access.Files() // the notes come up as the parts are worked out
	b.access.Switches()
	return b.access.Notes()
}

// TakesLocalHosts tells whether a host added to the local settings would count.
func (b *Sandbox) TakesLocalHosts() bool {
	c, access := b.settings.config, b.access
	// Trust is not looked up until the repository has settings, and these may be its first.
	if !slices.ContainsFunc(c.Files, func(f *config.File) bool { return f.Scope.InRepository() && f.Status != config.Absent }) {
		recorded, _ := c.TrustRecorded()
		access = grant.For(c, grant.Profile{Subject: grant.Command, Trusted: recorded || access.Trusted()})
	}
	return access.Hosts().TakesLocalHosts()
}

// Hosts lists the patterns of hosts that are allowed and denied.
func (b *Sandbox) Hosts() (allowed, denied []string) {
	hosts := b.access.Hosts()
	for _, e := range hosts.Allowed {
		allowed = append(allowed, e.String())
	}
	for _, e := range hosts.Denied {
		denied = append(denied, e.String())
	}
	return allowed, denied
}

func (b *Sandbox) accessOf(v grant.Verdict) Access {
	return Access{v.Decision, sourceOf(v.Origin), v.Remedy, v.Named, v.Grant, b.access.Grantee()}
}

// Read says whether a command may read the file at an absolute path.
func (b *Sandbox) Read(path string) Access {
	return b.accessOf(b.access.Files().Read(path))
}

// Write says whether a command may create or change the file at an absolute path.
func (b *Sandbox) Write(path string) Access {
	return b.accessOf(b.access.Files().Write(path))
}

// Host says whether a command may connect to a host, given as an ASCII name or an IP address.
func (b *Sandbox) Host(host string, port int) Access {
	return b.accessOf(b.access.Hosts().Connect(host, port, b.mode))
}
