// Package exec runs programs in the sandbox that Claude Code's settings describe.
//
// A [Session] owns what its programs share: the settings, the answers of the user, and one stream of
// events. [Run] is a session of one command.
package exec

import (
	"context"
	"io"
	"syscall"

	"sandline/exec/consent"
	"sandline/exec/event"
	"sandline/platform"
	"sandline/platform/plan"
	"sandline/policy/boundary"
)

// Options describes a session. Its callbacks may be nil, and are never called after it is closed.
type Options struct {
	// Settings says whose settings apply. Its Env is the environment that programs start from.
	Settings boundary.Input
	// Mode is the permission mode; empty means "default".
	Mode string
	// AddDirs are further working directories, as absolute paths.
	AddDirs []string
	// Trust lets the repository's settings widen the sandbox even where Claude
	// Code has no record of the folder being trusted.
	Trust bool
	// Publish lists ports inside the sandbox to serve on the host's loopback.
	Publish []int
	// NoGuard protects files by mounts alone, for tools that start a sandbox
	// of their own. SANDLINE_GUARD=off in Settings.Env does the same.
	NoGuard bool
	// Undo takes a checkpoint of the project around each command.
	Undo bool

	// OnEvent receives every event, one at a time and in order.
	OnEvent func(event.Event)
	// EventsFile is the absolute path, if any, where the caller stores them.
	// No program may change it.
	EventsFile string
	// Ask puts questions to a person. Without it every answer is no.
	Ask consent.Asker
	// Adviser, if set, finds the grant that would end a block, and saves the answer "always".
	Adviser Adviser

	// Release is sandline's own, for the record of an agent's session.
	Release string
	// Launcher is what the user would type in place of "claude" to start another such session.
	Launcher string
	// Rehearsal marks a session whose "Claude Code" is a probe of ours. It leaves no record.
	Rehearsal bool
}

// An Adviser knows which changes to the settings are sound. That takes every check, which the
// sandbox itself has no need of.
type Adviser interface {
	// RemedyFor gives the narrowest grant that would end a block and earn no warning: what it names, and
	// the command that makes it. The block's action is "read", "write" or "connect". If who
	// names a hook, server or helper, the grant is for it alone, and only the command is given.
	RemedyFor(settings boundary.Settings, action, target, who string) (allow, command string)
	// AllowHost adds an entry to the project's local settings.
	AllowHost(entry string) error
	// AllowPush does what `sandline allow push` does.
	AllowPush(branch string) error
}

// Program is one thing to run in a session.
type Program struct {
	// Command is a line for bash, and Argv a program with its arguments. With
	// neither, the user's interactive shell runs.
	Command string
	Argv    []string
	// WorkDir is where it starts; empty means the settings' folder. It has no
	// bearing on what the program may do.
	WorkDir string

	// The program's streams. A pipe, or a regular file for output, is handed
	// over as it is. Anything else, terminals included, is copied, and a slow
	// writer slows the program. Run waits for pending writes, but not for a
	// pending Read of Stdin.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Terminal runs the program on a terminal of its own, of this size. Stdin
	// is then the keyboard and Stdout the screen.
	Terminal *Terminal

	// Signals are passed to the program.
	Signals <-chan syscall.Signal
	// Resizes change the size of the terminal.
	Resizes <-chan Size

	// Restartable lets the session offer to start the program again, when the settings change in a
	// way that a running sandbox cannot follow. Otherwise the user gets a note.
	Restartable bool

	// Role is set for Claude Code and the programs that it starts.
	Role *Role
}

// Role is how a process of "sandline claude" differs from an ordinary command.
type Role struct {
	Process boundary.ClaudeProcess
	// Source names the program in events, unless the settings know it as a hook, server or helper.
	Source string
	// Typed is the command as the model or the user wrote it, if that is known.
	Typed string
	// CallID is Claude Code's name for the call that it is, if that is known.
	CallID string
	// Chore marks what Claude Code runs unasked and does well without. Its blocks are harmless, and
	// nobody is asked about its hosts.
	Chore bool
	// Outside runs it with no sandbox. Only a person's answer may set it.
	Outside bool
	// Settings, if set, are those that Session.Settings has just given.
	Settings boundary.Settings
	// Env replaces the session's environment and the settings' variables.
	Env []string
	// OnEvent hears the program's own events, after the session's listeners. It may be nil.
	OnEvent func(event.Event)
	// Adjust is called before the sandbox opens, and Prepare before the program starts. Both may be nil.
	Adjust  func(*plan.Plan, *boundary.Sandbox) error
	Prepare func(context.Context, *platform.Sandbox, *platform.Command) error
}

// Terminal describes a program's own terminal.
type Terminal struct {
	Size
	// SeparateStderr sends errors to Program.Stderr, past the terminal.
	SeparateStderr bool
}

// Size is a terminal's size in characters.
type Size = platform.Size

// Result says how a program ended.
type Result struct {
	// ExitCode is the status as a shell reports it: 128 plus the signal's
	// number after death by a signal.
	ExitCode int
	// Signal is the signal that ended the program, or 0 if it exited.
	Signal syscall.Signal
}

// ExitNoSandbox is the status of a program for which no sandbox could be started or kept.
const ExitNoSandbox = 125

// StartError means that nothing ran: the settings are broken, or no sandbox can
// start on this machine. Its text gives the remedy.
type StartError struct{ Err error }

func (e *StartError) Error() string { return e.Err.Error() }
func (e *StartError) Unwrap() error { return e.Err }
