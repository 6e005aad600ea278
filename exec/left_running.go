package exec

import (
	"slices"
	"strings"

	"sandline/exec/event"
	"sandline/policy/message"
)

// explainLeftRunning says why a server that was started with "&" is gone, and how to keep one.
func (l *launch) explainLeftRunning(programs []string) {
	if !strings.Contains(strings.NewReplacer("&&", "", ">&", "", "&>", "").Replace(l.program.typed()), "&") {
		programs = slices.DeleteFunc(programs, isToolsDaemon)
	}
	if len(programs) == 0 {
		return
	}
	names := message.Each(programs, message.Quoted)
	switch role := l.program.Role; {
	case role == nil && !l.program.isShell():
		l.note(message.New("run.left-running", message.ShortList("programs", names)))
	case role != nil && role.Source == event.FromCommand:
		l.note(message.New("run.left-running-by-agent", message.ShortList("programs", names)))
	}
}

// isToolsDaemon knows what Gradle, git and the like leave behind unasked, and start again when they need it.
func isToolsDaemon(program string) bool {
	return slices.Contains([]string{"java", "dotnet", "git", "ssh", "gpg-agent", "dbus-daemon", "watchman", "adb", "sccache", "esbuild", "chrome_crashpad"}, program)
}
