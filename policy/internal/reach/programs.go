package reach

import "sandline/policy/internal/program"

// argumentsFor gives the arguments with which the program does the action, or "".
func argumentsFor(name string, action Action, at subject) string {
	switch action {
	case Write:
		return program.Named(name).Writing(at.path)
	case Connect:
		return program.Named(name).Connecting(at.url(), at.host, at.port)
	}
	return program.Named(name).Reading(at.path)
}

// Quote writes text as one word of a shell command.
func Quote(text string) string { return program.Quote(text) }
