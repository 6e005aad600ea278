// Package plan describes a sandbox. The settings' grants fill in one Plan, and each system builds
// its sandbox from that same value. The package is only types, so that both sides can import it.
package plan

import (
	"context"
	"io"
	"net"

	"sandline/policy/message"
)

// Plan describes a sandbox. Paths are absolute; they may be symlinks, and need
// not exist. Everything is readable and nothing writable unless it says so.
type Plan struct {
	// Writable lists the folders and files that the command may change.
	Writable []string
	// DenyWrite beats Writable, however narrow the grant.
	DenyWrite []Path
	// DenyRead hides paths, which also makes them unwritable. A path in
	// Writable that lies strictly below a hidden folder stays open.
	DenyRead []Path
	// AllowRead reopens parts of what DenyRead hides. The narrower path wins,
	// and AllowRead wins a tie.
	AllowRead []Path
	// Nested protects further names, at any depth.
	Nested Nested
	// NoFileLimits lifts all of the above.
	NoFileLimits bool

	// UnixSockets, and those below a folder named here, may be connected to, and on macOS also bound.
	UnixSockets []string
	// AllUnixSockets lets the command connect to any Unix socket it can see.
	AllUnixSockets bool

	Linux Linux
	MacOS MacOS
	Hooks Hooks
}

// Path names a path and everything below it.
type Path struct {
	Path string
	// Glob, if set, narrows the rule to its matches below Path. It is
	// relative and slash-separated: "**" stands for any number of folders, and
	// every other element is as in path.Match (so braces are literal).
	Glob string
	// Except, for a read denial on Linux, leaves out the matches of Glob whose own name matches one of
	// these patterns. They are separated by slashes.
	Except string
	// Tag names the rule. It comes back in [BlockedWrite] and is quoted in errors.
	Tag string
	// NoPlaceholder marks a write denial at which an empty folder would break
	// tools. While the name is absent, mounts alone do not protect it.
	NoPlaceholder bool
	// Copy marks a pattern for an editor's copies of a hidden file, which lists for people leave out.
	Copy bool
	// Shows is for a read denial without a glob, on Linux: the real path of what appears, read-only,
	// in its place. That is looked up inside the sandbox, so it must not be hidden.
	Shows string
}

// Linux is ignored on other systems.
type Linux struct {
	// Bwrap is the bubblewrap to use. By default it is looked for in the
	// system's folders, then on PATH, but never in a writable folder.
	Bwrap string
	// NoGuard protects files by mounts alone, as SANDLINE_GUARD=off does.
	NoGuard bool
	// NestedUserNamespaces lets the command build its own sandbox, which the
	// guard would prevent; so it implies NoGuard.
	NestedUserNamespaces bool
	// HostProc shows the host's /proc, for containers that refuse a fresh one.
	HostProc bool
	// Latent folders grant nothing, but the guard can grant names in them: those of WritableGlobs, and
	// of Followed.Writable. Each overrides the write rules above it. Without the guard they are ignored.
	Latent []string
	// WritableGlobs make their matches in a latent folder writable, whether or not they exist.
	WritableGlobs []Path
	// Frozen are real paths of folders. Under the guard, a file that later appears or is replaced
	// directly in one, or in a folder above one, cannot be opened to read, nor can one in a new
	// subfolder there. So a hidden file is closed even before its mask is back. The guard still
	// moves and opens what is writable, so the temporary names of such a file need a write denial.
	Frozen []string
	// Binds are shown in place of what is at their paths.
	Binds []Bind
	// Divert prepares the sandbox for a command that diverts the programs it starts.
	Divert bool
}

// Bind shows Source at Path, which is a real path that holds no denial. A
// writable one must lie inside Writable, and any other file outside it.
type Bind struct {
	Path, Source string
	Writable     bool
}

// MacOS is ignored on other systems.
type MacOS struct {
	WritableGlobs []Path   // more that is writable
	MachLookup    []string // service names; a final * matches any suffix
	LocalBinding  bool     // listen on, and connect to, any loopback port
	LocalPorts    []int    // the same for these ports only
	Trustd        bool     // reach the service that verifies TLS certificates
	AppleEvents   bool
}

// Hooks are how a sandbox tells and asks its caller. Each may be nil. Those that tell of the
// command are called one at a time, and all before it is reported to have ended.
type Hooks struct {
	// OnBlockedWrite hears of refused writes, where the mode can see them.
	OnBlockedWrite func(BlockedWrite)
	// OnNote hears, while the sandbox opens, of grants that were left out as unsafe.
	OnNote func(message.Message)
	// OnRefusedSave hears, under the guard, of each file that the command could
	// not rename onto a denied path. If it has made that save itself, the rename succeeds.
	OnRefusedSave func(path string, content io.Reader) (saved bool)
	// OnInterrupted hears that a signal ended a call before the guard received it,
	// so that the call may have failed with EINTR. It gets the name of the program
	// that most likely made it, or "".
	OnInterrupted func(program string)
	// OnLeftRunning hears, on Linux, of the programs that have outlived the command, and are about to be ended.
	OnLeftRunning func(programs []string)
	// OnRefusedSocket hears, under the guard, of each Unix socket that the command
	// could not connect to although something listens there.
	OnRefusedSocket func(path string)
	// OnHostPort hears, under the guard, of each connection to a port of localhost at which this
	// machine has a server and the sandbox has none. To let it through, it returns a function. The
	// first such function for a port is given a listener, at which all those connections arrive; it
	// must not block. The listener is closed with the sandbox.
	OnHostPort func(port int) (serve func(net.Listener))
	// Review decides, under the guard, on a change that git wants to make to protected files. It
	// may wait for a person, and must return when ctx ends. Calls can overlap.
	Review func(ctx context.Context, review Review) (accepted bool)
	// OnHiddenInGit hears, under the guard, of a hidden file that git could not change or record.
	OnHiddenInGit func(path string)
	// OnNewSettings hears of each name of Nested that the command makes: at once under the guard,
	// and otherwise when the command has ended. It may hear of one several times.
	OnNewSettings func(path string)
	// Follow gives further write denials on Linux. It is called while the sandbox
	// opens, and again after each change to the files and folders that it last named.
	Follow func() Followed
}

// BlockedWrite is a change to a file that the sandbox refused.
type BlockedWrite struct {
	Path string // chosen by the command: escape it before showing it
	Tag  string // the denial's; empty when the path is just outside Writable
	// Folder is set if the command tried to make a folder.
	Folder bool
}

// Followed is an answer of Hooks.Follow.
type Followed struct {
	// DenyWrite holds for the rest of the run. With mounts alone each path is
	// protected only while it exists.
	DenyWrite []LateDenial
	// Writable are real paths in a latent folder. They too hold for the rest of the run.
	Writable []string
	// Files need not exist. Of Folders, the entries are watched.
	Files, Folders []string
}

// LateDenial is a write denial that comes up during a run.
type LateDenial struct {
	Path, Tag string
	// UnlessMade is the real path of a folder within Followed.Folders. If the guard
	// saw the command make that folder, the denial is dropped.
	UnlessMade string
	// Hide makes it a denial as in DenyRead. That stops writes too, except in the writable folders inside it.
	Hide bool
}
