package exec

import (
	"slices"
	"strings"
	"testing"
)

func TestHarmlessWrites(t *testing.T) {
	for file, want := range map[string]bool{
		"/h/.viminfo": true, "/h/.viminfz.tmp": true, "/h/.python_history": true, "/h/.config": true, "/h/.cache/fontconfig/a": true,
		"/h/.config/go/telemetry/local/go.count": true, "/tmp/hsperfdata_me/12": true, "/usr/lib/python3/__pycache__": true,
		"/h/.config/gh": false, "/h/.config/go/env": false, "/h/.vimrc": false, "/h/project/.viminfo": false, "/tmp/x": false,
	} {
		if isHarmless(file, "/h") != want {
			t.Errorf("%s: want %v", file, want)
		}
	}
}

func FuzzComplaintsAreFoundHoweverOutputIsCut(f *testing.F) {
	f.Add("a\n", 3)
	f.Add(strings.Repeat("x", 2*maxComplaintLength), 1000)
	f.Fuzz(func(t *testing.T, noise string, size int) {
		var passed strings.Builder
		var names []string
		c := &complaints{to: &passed, report: func(line string) { names = append(names, namesIn(line)...) }}
		text := noise + "\ncat: 'my keys/a': Permission denied\r\nopen('.env') EACCES\n"
		for piece := range slices.Chunk([]byte(text), max(size, 1)) {
			_, _ = c.Write(piece)
		}
		if passed.String() != text || !slices.Contains(names, "my keys/a") || !slices.Contains(names, ".env") {
			t.Errorf("passed %q and found %q", passed.String(), names)
		}
	})
}
