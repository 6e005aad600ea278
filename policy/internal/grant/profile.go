package grant

// A Profile says whose boundary is wanted.
type Profile struct {
	Subject Subject
	// Trusted is set when a flag or the editor vouches for the folder.
	Trusted bool
	// AddDirs are further working directories.
	AddDirs []string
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
)

// enforced reports whether sandline holds this boundary itself, rather than modelling Claude Code's.
func (a *Access) enforced() bool { return a.profile.Subject != ClaudeCommand }
