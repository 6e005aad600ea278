package claude

import (
	"bytes"
	"io"
	"regexp"
	"sync"
	"time"
)

// Claude Code ends with a line for resuming, which would start it with no sandbox at all.
const resumeHeading = "Resume this session with:"

var resumeLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(` + resumeHeading + `(?s:.{0,200}?))claude(?: --settings (?:'[^']*'|\S+))?( [^\n]*\n)`)
})

// holdTime is how long that line may take to follow its heading.
const holdTime = 100 * time.Millisecond

// resumeWriter passes Claude Code's output on, with launcher in place of "claude" in that line.
type resumeWriter struct {
	to       io.Writer
	launcher string

	mu   sync.Mutex
	held []byte // from the heading on, until the line is whole
}

func (r *resumeWriter) Write(data []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	text := data
	if r.held != nil {
		text, r.held = append(r.held, data...), nil
	}
	if at := bytes.LastIndex(text, []byte(resumeHeading)); at >= 0 {
		if parts := resumeLine().FindSubmatchIndex(text); parts != nil {
			text = bytes.Join([][]byte{text[:parts[3]], []byte(r.launcher), text[parts[4]:]}, nil)
		} else {
			text, r.held = text[:at], bytes.Clone(text[at:])
			time.AfterFunc(holdTime, r.flush)
		}
	}
	_, err := r.to.Write(text)
	return len(data), err
}

func (r *resumeWriter) flush() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.held != nil {
		_, _ = r.to.Write(r.held) // the next Write meets the same error
		r.held = nil
	}
}
