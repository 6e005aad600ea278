package platform

// Diversion is a start of a program that [Command.Divert] sent to this binary instead.
type Diversion struct {
	// Note is the value of Command.Divert.
	Note string
	// Program and Argv are what was to run. Program may be relative to the working folder.
	Program string
	Argv    []string
}

// Diverted reports whether this process stands in for another program. If it does, it may execute
// that program in its own place. Call it once, before the arguments are read.
func Diverted() (Diversion, bool) { return diverted() }
