package platform

import (
	"io"
	"io/fs"
)

// Spec describes a sandbox. Paths are absolute; they may be symlinks, and need
// not exist. Everything is readable and nothing writable unless it says so.
type Spec struct {
	// Writable lists the folders and files that the command may change.
	Writable []string
	// DenyWrite beats Writable, however narrow the grant.
	DenyWrite []PathRule
	// DenyRead hides paths, which also makes them unwritable. A path in
	// Writable that lies strictly below a hidden folder stays open.
	DenyRead []PathRule
	// AllowRead reopens parts of what DenyRead hides. The narrower path wins,
	// and AllowRead wins a tie. Tags are unused.
	AllowRead []PathRule
	// NoFileLimits lifts all four lists above.
	NoFileLimits bool

	// AllUnixSockets lets the command connect to any Unix socket it can see.
	AllUnixSockets bool

	Linux    LinuxOptions
	LinuxRun LinuxRun
	MacOS    MacOSOptions

	// OnBlockedWrite hears of refused writes, where the mode can see them.
	// Calls come one at a time, and all before Wait returns.
	OnBlockedWrite func(BlockedWrite)
	// OnNote hears, during Open, of grants that were left out as unsafe.
	OnNote func(note string)
}

// PathRule names a path and everything below it.
type PathRule struct {
	Path string
	// Glob, if set, narrows the rule to its matches below Path. It is
	// relative and slash-separated: "**" stands for any number of folders, and
	// every other element is as in path.Match (so braces are literal).
	Glob string
	// Tag is the caller's name for the rule. It comes back in [BlockedWrite]
	// and is quoted in errors.
	Tag string
	// NoPlaceholder marks a write denial at which an empty folder would break
	// tools. While the name is absent, [ModeMounts] does not protect it.
	NoPlaceholder bool
}

// LinuxOptions are ignored on other systems.
type LinuxOptions struct {
	// Bwrap is the bubblewrap to use. By default it is looked for in the
	// system's folders, then on PATH, but never in a writable folder.
	Bwrap string
	// NoGuard selects [ModeMounts], as SANDLINE_GUARD=off does.
	NoGuard bool
	// NestedUserNamespaces lets the command build its own sandbox, which the
	// guard would prevent; so it implies NoGuard.
	NestedUserNamespaces bool
	// HostProc shows the host's /proc, for containers that refuse a fresh one.
	HostProc bool
}

// LinuxRun holds what a caller feeds to, and hears from, a sandbox on Linux.
type LinuxRun struct {
	// StandIns are shown in place of what is at their paths.
	StandIns []StandIn
	// Divert prepares the sandbox for [Command.Divert].
	Divert bool
	// OnRefusedSave hears, under the guard, of each file that the command could
	// not rename onto a denied path. It is called like Spec.OnBlockedWrite.
	OnRefusedSave func(path string, content io.Reader)
	// OnInterrupted hears that a signal ended a call before the guard received it,
	// so that the call may have failed with EINTR. It gets the name of the program
	// that most likely made it, or "". It is called like Spec.OnBlockedWrite.
	OnInterrupted func(program string)
	// OnNote, if set, hears what Spec.OnNote would, with the facts.
	OnNote func(Problem)
	// Listed holds folders that the caller has just read, by real path. The search
	// for the matches of globs does not read those again.
	Listed map[string][]fs.DirEntry
	// Follow, if set, gives further write denials. It is called during Open, and
	// again after each change to the files and folders that it last named.
	Follow func() Followed
}

// Followed is an answer of LinuxRun.Follow.
type Followed struct {
	// DenyWrite holds for the rest of the run. Under [ModeMounts] each path is
	// protected only while it exists.
	DenyWrite []LateDenial
	// Files need not exist. Of Folders, the entries are watched.
	Files, Folders []string
}

// LateDenial is a write denial that comes up during a run.
type LateDenial struct {
	Path, Tag string
	// UnlessMade is the real path of a folder within Followed.Folders. If the guard
	// saw the command make that folder, the denial is dropped.
	UnlessMade string
}

// StandIn shows Source at Path, which is a real path that holds no denial. A
// writable one must lie inside Writable, and any other file outside it.
type StandIn struct {
	Path, Source string
	Writable     bool
}

// MacOSOptions are ignored on other systems.
type MacOSOptions struct {
	WritableGlobs []PathRule // more that is writable; tags are unused
	UnixSockets   []string   // paths that may be bound and connected to
	MachLookup    []string   // service names; a final * matches any suffix
	LocalBinding  bool       // listen on, and connect to, any loopback port
	LocalPorts    []int      // the same for these ports only
	Trustd        bool       // reach the service that verifies TLS certificates
	AppleEvents   bool
}

// BlockedWrite is a change to a file that the sandbox refused.
type BlockedWrite struct {
	Path string // chosen by the command: escape it before showing it
	Tag  string // the denial's; empty when the path is just outside Writable
}
