// Package platform holds what differs between operating systems: where files
// live, and how a command is confined. It knows nothing of settings.
//
// A sandbox runs one command: [Open] it, serve its [Sandbox.Proxy], then
// [Sandbox.Start], [Sandbox.Wait] and [Sandbox.Close].
package platform

import (
	"strings"

	"sandline/platform/internal/problem"
)

// Init must be the first call of main, and of TestMain in tests that open a
// sandbox. A sandbox runs this same binary as its first process; there
// Init never returns. Anywhere else it returns at once.
func Init() { runInit() }

// Mode names the mechanism that protects files.
type Mode string

// The modes a sandbox can run in.
const (
	ModeGuard    Mode = "guard"    // Linux: mounts, and a guard that protects names whether or not they exist
	ModeMounts   Mode = "mounts"   // Linux: mounts alone, with empty folders standing in for absent names
	ModeSeatbelt Mode = "seatbelt" // macOS
)

// Support says whether, and how, this machine can sandbox.
type Support struct {
	Mode     Mode      // empty when no sandbox can start
	Program  string    // the path of bubblewrap or sandbox-exec, if found
	Problems []Problem // why there is no sandbox, or only a weaker one
}

// Problem is an obstacle to sandboxing. [Open] returns one, as a *Problem, when
// the machine is at fault, and [Sandbox.Wait] when a protection is lost.
type Problem struct {
	ID      string // stable, such as "bubblewrap-missing"
	Message string
	Remedy  string // may span lines; empty when nothing can be done
	Facts   Facts  // zero if there are only the English words
}

// Facts are what a problem's words were made from, for showing it in another language.
type Facts struct {
	// Cause names the message, and Advice the remedy. Unlike an ID, they may change.
	Cause, Advice string
	// The rest fill the gaps in those.
	Path, Detail, Command string
}

// Error gives the message, then the remedy.
func (p *Problem) Error() string {
	return strings.TrimSpace(p.Message + "\n" + p.Remedy)
}

func exportedProblem(p *problem.Problem) Problem {
	return Problem{p.ID, p.Message, p.Remedy, Facts(p.Facts)}
}
