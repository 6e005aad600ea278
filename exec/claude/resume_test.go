package claude

import (
	"strings"
	"testing"
)

func TestTheResumeLineStartsASandbox(t *testing.T) {
	const heading = "bye\r\n\x1b[2m" + resumeHeading + "\x1b[22m\r\n\x1b[2m"
	for line, want := range map[string]string{
		"claude --resume 1\r\n":                                "sandline claude -- --resume 1\r\n",
		"claude --settings /a/b.json --model x --resume 1\r\n": "sandline claude -- --model x --resume 1\r\n",
		"claude --settings '/a b/c.json' --resume 1\r\n":       "sandline claude -- --resume 1\r\n",
		"something else\r\n":                                   "something else\r\n",
	} {
		for cut := range len(line) {
			var screen strings.Builder
			w := &resumeWriter{to: &screen, launcher: "sandline claude --"}
			for _, piece := range []string{"claude --resume 0\n", heading + line[:cut], line[cut:]} {
				_, _ = w.Write([]byte(piece))
			}
			if w.flush(); screen.String() != "claude --resume 0\n"+heading+want {
				t.Fatalf("cut at %d: %q", cut, screen.String())
			}
		}
	}
}
