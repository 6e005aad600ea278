package grant

// A Profile says whose boundary is wanted.
type Profile struct {
	Subject Subject
	// Trusted is set when a flag or the editor vouches for the folder.
	Trusted bool
	// AddDirs are further working directories.
	AddDirs []string

	// The rest is for the subjects of "sandline claude".

	// Names are those by which grants can name the subject, such as "server:db".
	Names []string
	// Code lists the scripts that a hook, server or helper runs, and Logs the further folders in which
	// a hook keeps logs and state. Logs counts only under the guard.
	Code, Logs []string
	// Needs lists what its code names in the home folder. Closing that folder does not hide these.
	Needs []string
	// Provider marks a program that signs Claude Code in to its cloud provider.
	Provider bool
	// Reads and Writes are the session's own files, which no setting closes.
	Reads, Writes []string
	// Programs run outside the sandbox at a later start, so nothing may change them.
	Programs []string
}

// Subject is what runs inside a boundary.
type Subject uint8

const (
	// ClaudeCommand is a command in Claude Code's own sandbox. Its boundary is a model of that
	// sandbox. Where that depends on the moment, as with a granted folder that does not exist yet,
	// the model errs towards open.
	ClaudeCommand Subject = iota
	// Command is a command in sandline's sandbox. Its boundary errs towards closed, and is the same
	// whichever release of Claude Code is judged.
	Command
	// ClaudeItself is Claude Code's file and web tools under "sandline claude". Their process can also
	// reach its own state: see [Access.ProcessState].
	ClaudeItself
	// ClaudeChild is whatever that process starts: a command, a hook, a server or a helper.
	ClaudeChild
)

// enforced reports whether sandline holds this boundary itself, rather than modelling Claude Code's.
func (a *Access) enforced() bool { return a.profile.Subject != ClaudeCommand }

func (a *Access) inSession() bool {
	return a.profile.Subject == ClaudeItself || a.profile.Subject == ClaudeChild
}

// Trusted reports whether the repository's settings may widen the boundary.
func (a *Access) Trusted() bool { return a.profile.Trusted }
