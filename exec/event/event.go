// Package event describes what happens in a session. The stream of events is complete and in order;
// dropping repeats is the job of whatever shows them.
package event

import (
	"syscall"
	"time"

	"sandline/exec/consent"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// Kind says what happened, and so which fields of an [Event] are set.
type Kind string

// The kinds of event.
const (
	SessionStart Kind = "session-start" // Dir, and Release under "sandline claude"
	SessionEnd   Kind = "session-end"   // Code and Signal
	// Conversation gives, in ID, Claude Code's name for a conversation that it holds in this session.
	Conversation Kind = "conversation"
	// Boundary comes before the first program, and after each change of the settings.
	Boundary Kind = "boundary"
	Start    Kind = "start"   // of a program: Command, Dir, Outside, and ID for a tool call that is known
	Exit     Kind = "exit"    // of a program: Code and Signal
	Network  Kind = "network" // Host and Port, with the decision
	Write    Kind = "write"   // a blocked write: Path, with the decision
	// Read is a hidden file that a program complained of, or had among its arguments when it failed.
	Read     Kind = "read"
	Secret   Kind = "secret"   // a use of the secret Name at Host, with the decision
	Question Kind = "question" // Question and Answer
	Note     Kind = "note"     // Text, for the user
)

// The values of Event.Source that name no hook, server or helper.
const (
	FromClaude  = "claude"
	FromCommand = "command"
)

// An Event holds no output, no content of a file and no secret's value. Its texts come from programs
// and settings, so they must be masked and escaped where they leave sandline.
type Event struct {
	Kind Kind
	Time time.Time
	// Program numbers the session's programs from 1. It is 0 for the session itself.
	Program int
	// Source names the program under "sandline claude": FromClaude, FromCommand, or a name such as "server:db".
	Source string

	// Command is what the model or the user typed, without Claude Code's wrapping.
	Command, Dir string
	// Outside marks a program that a person let out of the sandbox.
	Outside     bool
	Code        int
	Signal      syscall.Signal
	ID, Release string

	Host       string
	Port       int
	Path, Name string
	// Folder marks a write that would have made a folder.
	Folder bool
	// Decision is Allow, Deny, or Ask for what needed approval, whatever the answer was.
	Decision boundary.Decision
	// Blocked tells whether the program was stopped in the end.
	Blocked bool
	// Harmless marks a block that tools do well without, such as a write to a history file.
	Harmless bool
	// Rule is the entry that decided, found at File and Line. All are empty where a default decided.
	Rule, File string
	Line       int
	// Remedy is the "sandline allow" line that would end a block, and Allow the path, host or
	// toolchain that it names. Both are empty where no grant would help, or each would earn a warning.
	Allow, Remedy string

	// Text explains a block, or is the note.
	Text message.Message
	// Topic, if set, is equal for notes that a person need see only once.
	Topic string
	// ForUser marks a program's note that the user must see too, where such notes go to the model.
	ForUser bool

	Question *consent.Question
	Answer   consent.Answer

	// Boundary is that of an ordinary command, under the settings now in force.
	Boundary *boundary.Sandbox
}

// Block gives what was stopped, in the words of "sandline allow". It has a meaning where Allow is set.
func (e Event) Block() (action, target string) {
	if e.Kind == Network {
		return "connect", e.Allow
	}
	if e.Folder {
		return string(e.Kind), e.Path + "/"
	}
	return string(e.Kind), e.Path
}
