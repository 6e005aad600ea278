package exec

import (
	"sandline/exec/event"
	"sandline/policy/message"
)

// explainLeftRunning says why a server that was started with "&" is gone, and how to keep one.
func (l *launch) explainLeftRunning(programs []string) {
	names := message.Each(programs, message.Quoted)
	switch role := l.program.Role; {
	case role == nil && !l.program.isShell():
		l.note(message.New("run.left-running", message.ShortList("programs", names)))
	case role != nil && role.Source == event.FromCommand:
		l.note(message.New("run.left-running-by-agent", message.ShortList("programs", names)))
	}
}
