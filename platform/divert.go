package platform

// Diversion is a start of a program that [Command.Divert] sent to this binary instead.
type Diversion struct {
	// Note is the value of Command.Divert.
	Note string
	// Program and Argv are what was to run. Program may be relative to the working folder.
	Program string
	Argv    []string
	// Parent is the real path of the program that started it, if that can be told.
	Parent string
}

// Diverted reports whether this process stands in for another program. If it does, it may execute
// that program in its own place. Call it once, before the arguments are read.
func Diverted() (Diversion, bool) { return diverted() }

// Confined reports whether the kernel shows this process to be in one of this package's sandboxes.
// It is false wherever that cannot be told, as on macOS.
func Confined() bool { return confined() }
