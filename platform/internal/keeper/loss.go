//go:build linux

package keeper

import "fmt"

// Loss is a protection that no longer holds.
type Loss struct {
	Cause     Cause
	Path, Tag string
	Detail    string // the system's error, for Uncovered
}

// Cause is how a protection was lost.
type Cause string

// The causes of a loss.
const (
	Moved     Cause = "moved"     // a writable folder with denials inside
	Removed   Cause = "removed"   // a name that only a mount protected
	Absent    Cause = "absent"    // a protected name that neither a mount nor the guard can cover
	Uncovered Cause = "uncovered" // a mount failed
)

func (l *Loss) Error() string {
	name, how := l.Path, "was removed or moved outside the sandbox"
	if l.Tag != "" {
		name += " (" + l.Tag + ")"
	}
	switch l.Cause {
	case Moved:
		how = "was moved or replaced outside the sandbox, so the rules no longer fit it"
	case Absent:
		how = "no longer exists, so no mount can protect it"
	case Uncovered:
		how = fmt.Sprintf("changed and could not be covered again (%s)", l.Detail)
	}
	return fmt.Sprintf("protection was lost: %s %s", name, how)
}
