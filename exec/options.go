// Package exec runs one command in the sandbox that Claude Code's settings
// describe, from reading those settings to the command's exit status.
package exec

import (
	"context"
	"io"
	"syscall"
	"time"

	"sandline/policy"
)

// Options describes one sandboxed run. Callbacks may be nil. They are called
// from other goroutines, one at a time (AskHost beside the rest), and never
// after Run has returned.
type Options struct {
	// Settings says whose settings apply. Its Env is the environment that the
	// command starts from.
	Settings policy.Input
	// WorkDir is where the command starts; empty means Settings.Dir. It has no
	// bearing on what the command may do.
	WorkDir string

	// Command is a line for bash, and Argv a program with its arguments. With
	// neither, the user's interactive shell runs.
	Command string
	Argv    []string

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

	// The command's streams. A pipe, or a regular file for output, is handed
	// over as it is. Anything else, terminals included, is copied, and a slow
	// writer slows the command. Run waits for pending writes, but not for a
	// pending Read of Stdin.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Terminal runs the command on a terminal of its own, of this size. Stdin
	// is then the keyboard and Stdout the screen.
	Terminal *Terminal

	// Signals are passed to the command.
	Signals <-chan syscall.Signal
	// Resizes change the size of the terminal.
	Resizes <-chan Size

	// OnEvent receives each distinct connection, blocked write and hidden file met.
	OnEvent func(Event)
	// EventsFile is the absolute path, if any, where the caller stores them.
	// The command may not change it.
	EventsFile string
	// OnNote receives one-line messages for the user, safe to print on a
	// terminal: what was blocked and why, and what was left out or has changed.
	OnNote func(string)
	// AskHost asks a person about an unlisted host, one question at a time. It
	// must return once ctx ends, as it does when no connection waits any more.
	// A Deny that comes then is not remembered; any other answer still counts.
	// Without AskHost unlisted hosts are refused.
	AskHost func(ctx context.Context, q HostQuestion) HostAnswer
	// NoteWaiting adds a note to each question, for callers that ask away from
	// the command's terminal.
	NoteWaiting bool
	// AskRestart asks whether to end the command and start it again, because
	// settings changed in a way that a running sandbox cannot follow. It must
	// return once ctx ends, as it does when the settings change back. Hosts
	// follow the settings meanwhile. Without it the user gets a note.
	AskRestart func(ctx context.Context, reason string) bool

	claude *claudeRole // set for the sandboxes of RunClaude
}

// Terminal describes the command's own terminal.
type Terminal struct {
	Size
	// SeparateStderr sends errors to Options.Stderr, past the terminal.
	SeparateStderr bool
}

// Size is a terminal's size in characters.
type Size struct{ Cols, Rows int }

// Result says how the command ended.
type Result struct {
	// ExitCode is the status as a shell reports it: 128 plus the signal's
	// number after death by a signal.
	ExitCode int
	// Signal is the signal that ended the command, or 0 if it exited.
	Signal syscall.Signal
}

// StartError means that nothing ran: the settings are broken, or no sandbox can
// start on this machine. Its text gives the remedy.
type StartError struct{ Err error }

func (e *StartError) Error() string { return e.Err.Error() }
func (e *StartError) Unwrap() error { return e.Err }

// Event is one decision of the sandbox. Its JSON form is a line of --events.
type Event struct {
	// Kind is "network", "write", or "read" for a hidden file that the command
	// complained of, or had among its arguments when it failed.
	Kind string `json:"kind"`
	Host string `json:"host,omitempty"`
	Port int    `json:"port,omitempty"`
	Path string `json:"path,omitempty"`
	// Decision is "allow", "deny", or "ask" for a host that needed approval,
	// whatever the answer was.
	Decision string `json:"decision"`
	// Blocked tells whether the command was stopped in the end.
	Blocked bool `json:"blocked"`
	// Rule is the entry that decided, found at File and Line; all are empty
	// where a default decided.
	Rule string `json:"rule,omitempty"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Message explains a block in one line; OnNote receives the same text.
	Message string `json:"message,omitempty"`
	// Harmless marks a blocked write that tools do well without, such as a
	// history file. It gets no note.
	Harmless bool `json:"harmless,omitempty"`
	// Command is the "sandline allow" line that would end this block, and Allow
	// the path, host or toolchain that it names. Both are empty where no grant
	// would help, or each would earn a warning.
	Allow   string `json:"allow,omitempty"`
	Command string `json:"command,omitempty"`
	// Source is what made the attempt, under [RunClaude]: "claude", "command",
	// or a name such as "server:db".
	Source string `json:"source,omitempty"`
	// Time is when this first happened.
	Time time.Time `json:"time,omitzero"`
}

// HostQuestion asks whether the command may connect to an unlisted host.
type HostQuestion struct {
	// Host is printable ASCII: international names are in punycode.
	Host string
	Port int
	// CanSave tells whether AllowAlways is worth offering: local settings do
	// not count in an untrusted folder or under some managed settings.
	CanSave bool
	// Source is as in [Event].
	Source string
}

// HostAnswer is a person's answer to a HostQuestion.
type HostAnswer int

// The answers. Each covers every connection that was waiting for it.
const (
	// Deny refuses the host until the command ends or the settings change.
	Deny HostAnswer = iota
	// AllowOnce lets the waiting connections through, and asks again next time.
	AllowOnce
	// AllowForRun allows the host until the command or shell ends.
	AllowForRun
	// AllowAlways also adds the host to the project's local settings.
	AllowAlways
	// NoAnswer refuses the waiting connections, and asks again next time.
	NoAnswer
)
