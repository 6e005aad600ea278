package exec

import (
	"strings"

	"sandline/policy/message"
)

// explainInterruption speaks at once for the programs that are known to fail on an
// interrupted call. Most others have it repeated, so they get a note only if the
// command fails.
func (l *launch) explainInterruption(program string) {
	l.interrupted.Store(true)
	for _, fails := range []string{"perl", "python", "ruby", "php"} {
		if strings.HasPrefix(program, fails) {
			l.noteInterruption()
		}
	}
}

func (l *launch) noteInterruption() {
	if l.interrupted.Load() {
		l.noteOnce("EINTR", message.New("linux.interrupted"))
	}
}
