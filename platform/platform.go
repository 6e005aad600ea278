// Package platform holds what differs between operating systems: where files
// live, and how a command is confined. It knows nothing of settings.
//
// A sandbox runs one command: [Open] it, serve its [Sandbox.Proxy], then
// [Sandbox.Start], [Sandbox.Wait] and [Sandbox.Close].
package platform

import (
	"errors"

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

// Problem is an obstacle to sandboxing. The error of [Open] wraps a *Problem when
// the machine is at fault, and that of [Sandbox.Wait] when a protection is lost.
type Problem = problem.Problem

// Moved is the error of a sandbox whose folder is no longer where its rules were made for.
func Moved(dir string) error {
	return worded(problem.New(problem.Facts{Cause: "lost-moved", Path: dir}))
}

// worded lets a problem be shown with its remedy, in any language.
func worded(err error) error {
	if found, ok := errors.AsType[*Problem](err); ok {
		return found.Text().Wrap(found)
	}
	return err
}
