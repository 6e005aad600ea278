// Package problem describes what keeps a sandbox from starting or holding.
package problem

import "sandline/policy/message"

// Problem is an obstacle to sandboxing.
type Problem struct {
	ID      string // stable, such as "bubblewrap-missing"
	Message message.Message
	Remedy  message.Message // may span lines; empty when nothing can be done
	// Facts are what init sends to the host in the problem's place.
	Facts Facts
}

// Facts are what a problem is made from.
type Facts struct {
	// Cause and Advice name entries of the catalogue's "problem" file.
	Cause, Advice string
	// The rest fill the gaps in those.
	Path, Detail, Command string
}

// New words a problem.
func New(facts Facts) *Problem {
	p := &Problem{ID: idOf(facts.Cause), Message: facts.word(facts.Cause), Facts: facts}
	if facts.Advice != "" {
		p.Remedy = facts.word(facts.Advice)
	}
	return p
}

func (f Facts) word(entry string) message.Message {
	return message.Keyed("problem", entry, message.Text("path", f.Path), message.Text("detail", f.Detail), message.Text("command", f.Command))
}

// Text gives the message, then the remedy.
func (p *Problem) Text() message.Message {
	if p.Remedy.IsZero() {
		return p.Message
	}
	return message.New("linux.with-remedy", message.Part("problem", p.Message), message.Part("remedy", p.Remedy))
}

func (p *Problem) Error() string { return p.Message.String() }

// idOf groups causes under the ids that "sandline doctor --json" promises.
func idOf(cause string) string {
	switch cause {
	case "namespaces-off", "namespaces-off-for-users":
		return "user-namespaces-off"
	case "namespaces-refused":
		return "user-namespaces-refused"
	case "no-file-limits", "guard-off-by-variable", "guard-stops-nesting", "guard-needs-proc", "guard-under-dev":
		return "guard-off"
	case "no-landlock", "old-kernel", "listener-taken", "no-ptrace", "guard-failed":
		return "guard-unavailable"
	case "too-many-mounts":
		return "sandbox-failed"
	case "lost-moved", "lost-removed", "lost-absent", "lost-uncovered":
		return "protection-lost"
	case "container-apparmor":
		return "container"
	case "grant-through-link", "sockets-need-guard":
		return "grant-left-out"
	}
	return cause
}
