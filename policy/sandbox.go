package policy

import (
	"fmt"
	"io/fs"

	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
	"sandline/policy/message"
)

// SandboxOptions are the choices of someone who runs a command.
type SandboxOptions struct {
	// Mode is the permission mode; empty means "default".
	Mode string
	// AddDirs are further working directories.
	AddDirs []string
	// Trusted lets the repository's settings widen the sandbox even where Claude Code has no
	// record of the folder being trusted.
	Trusted bool
	// OnList, if set, is given the folders that were read to work out the boundary, so that a
	// search for the matches of its globs need not read them again. It may be called concurrently.
	OnList func(dir string, entries []fs.DirEntry)
	// Claude, if set, asks for the boundary of a process of "sandline claude".
	Claude *ClaudeProcess
}

// Sandbox is the boundary that commands run in. Its methods are safe for concurrent use.
//
// A write denial always wins. Of read denials and reopenings the narrower wins, and the reopening
// wins a tie. What is hidden cannot be written, but a writable folder strictly below it is open.
type Sandbox struct {
	// Name is that of the hook, server or helper that it is for, such as "server:db", if it is for one.
	Name string

	Writable, WriteDenied, ReadDenied, ReadAllowed []SandboxPath
	// NoFileLimits lifts every limit on files; the four lists are then empty.
	NoFileLimits bool

	// SetEnv holds "NAME=value" entries for the command, and UnsetEnv the names it must not see.
	SetEnv, UnsetEnv []string

	// LoopbackPorts are the ports of this machine that are allowed by number.
	LoopbackPorts []int
	// HTTPProxyPort and SOCKSProxyPort, unless 0, name the user's own proxy, which replaces the filter.
	HTTPProxyPort, SOCKSProxyPort int
	// TakesLocalHosts tells whether a host added to the local settings would count.
	TakesLocalHosts bool
	AllUnixSockets  bool

	// These apply on Linux only.
	BwrapPath                      string
	HostProc, NestedUserNamespaces bool

	// These apply on macOS only.
	UnixSockets, MachLookup           []string
	LocalPorts                        []int
	LocalBinding, Trustd, AppleEvents bool

	// Notes say what was left out or read more strictly. They may quote settings: escape them.
	Notes []string

	access  *grant.Access
	mode    string
	printer message.Printer
	// remedy is the snapshot's, under this boundary's trust.
	remedy func(Block) (Request, string)
}

// Source says where a part of the boundary comes from.
type Source struct {
	// Rule quotes the setting, with secrets masked, or describes the default.
	Rule string
	// Location is zero for a default.
	Location Location
}

// String gives the rule, with its file and line if it has them.
func (s Source) String() string {
	if s.Location.File == "" {
		return s.Rule
	}
	return fmt.Sprintf("%s at %s:%d", s.Rule, s.Location.File, s.Location.Line)
}

func sourceOf(p message.Printer, o grant.Origin) Source {
	if o.Value.Set() {
		return Source{o.Rule(), locate(o.Value)}
	}
	return Source{Rule: p.Text(o.Message())}
}

// SandboxPath names a path and everything below it. It may be a link, and need not exist.
type SandboxPath struct {
	Path string
	// Glob, if set, narrows the entry to its matches below Path. "**" stands for any number of
	// folders, and every other element is as in path.Match.
	Glob string
	// NoPlaceholder marks a protected name that git would trip over if an empty folder stood in for it.
	NoPlaceholder bool
	Source        Source
}

// Access is the sandbox's answer about one path or host.
type Access struct {
	// Decision is "allow", "deny" or, for a host, "ask".
	Decision string
	Source   Source
	// Remedy says which change of settings would allow what was not allowed.
	Remedy string
	// Named is set when an entry allows this very host or address, and not by a wildcard.
	Named bool
	// Grant is the path or host to give "sandline allow". It is empty where no grant would help,
	// or none is advisable.
	Grant string
}

// Sandbox works out the boundary for running commands. It fails if Claude Code would drop a
// settings file, since that file's denials would be lost.
func (s *Snapshot) Sandbox(options SandboxOptions) (*Sandbox, error) {
	if err := grant.Broken(s.settings); err != nil {
		return nil, err
	}
	profile, name := options.profile(s.settings)
	profile.OnList = options.OnList
	access := grant.For(s.settings, profile)
	plan, hosts, on := access.Files().Plan(), access.Hosts(), access.Switches()
	p := message.Printer{Language: s.settings.Language} // every run starts here, and s.printer searches all files for secrets
	box := &Sandbox{
		Name:     name,
		Writable: sandboxPaths(p, plan.Writable), WriteDenied: sandboxPaths(p, plan.WriteDenied),
		ReadDenied: sandboxPaths(p, plan.ReadDenied), ReadAllowed: sandboxPaths(p, plan.ReadAllowed),
		NoFileLimits:  access.Files().Unlimited.Set(),
		LoopbackPorts: hosts.LoopbackPorts(), HTTPProxyPort: portOf(hosts.HTTPProxy), SOCKSProxyPort: portOf(hosts.SOCKSProxy),
		TakesLocalHosts: hosts.TakesLocalHosts(), AllUnixSockets: on.AllUnixSockets.Set(),
		BwrapPath: s.settings.Effective().Sandbox.BwrapPath.Text(),
		HostProc:  on.HostProc.Set(), NestedUserNamespaces: on.NestedUserNamespaces.Set(),
		LocalBinding: on.LocalBinding.Set(), Trustd: on.Trustd.Set(), AppleEvents: on.AppleEvents.Set(),
		access: access, mode: options.Mode, printer: p,
		remedy: func(b Block) (Request, string) { return s.Remedy(b, options.Trusted) },
	}
	for _, socket := range on.UnixSockets {
		box.UnixSockets = append(box.UnixSockets, socket.Path)
	}
	for _, service := range on.MachLookup {
		box.MachLookup = append(box.MachLookup, service.Text())
	}
	for _, port := range on.LocalPorts {
		box.LocalPorts = append(box.LocalPorts, portOf(port))
	}
	set, removed := access.Environment()
	for _, variable := range set {
		box.SetEnv = append(box.SetEnv, variable.Name+"="+variable.Text)
	}
	for _, variable := range removed {
		box.UnsetEnv = append(box.UnsetEnv, variable.Name)
	}
	for _, note := range access.Notes() {
		box.Notes = append(box.Notes, p.Text(note))
	}
	return box, nil
}

func portOf(v config.Value) int {
	if !v.Set() {
		return 0
	}
	return int(v.Num)
}

func sandboxPaths(p message.Printer, entries []grant.Entry) []SandboxPath {
	paths := make([]SandboxPath, len(entries))
	var source Source
	for i, e := range entries {
		if i == 0 || e.Origin != entries[i-1].Origin {
			source = sourceOf(p, e.Origin)
		}
		paths[i] = SandboxPath{e.Path, e.Glob, e.NoPlaceholder, source}
	}
	return paths
}

func (b *Sandbox) accessOf(v grant.Verdict) Access {
	return Access{string(v.Decision), sourceOf(b.printer, v.Origin), b.printer.Text(v.Remedy), v.Named, v.Grant}
}

// Read says whether a command may read the file at an absolute path.
func (b *Sandbox) Read(path string) Access {
	return b.accessOf(b.access.ByName("read", b.access.Files().Read(path)))
}

// Write says whether a command may create or change the file at an absolute path.
func (b *Sandbox) Write(path string) Access {
	return b.accessOf(b.access.ByName("write", b.access.Files().Write(path)))
}

// Host says whether a command may connect to a host, given as an ASCII name or an IP address.
func (b *Sandbox) Host(host string, port int) Access {
	return b.accessOf(b.access.ByName("connect", b.access.Hosts().Connect(host, port, b.mode)))
}
