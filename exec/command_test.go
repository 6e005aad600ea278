package exec

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
)

func TestApplesBashIsTheLastChoice(t *testing.T) {
	for _, c := range []struct{ system, installed, want string }{
		{"darwin", "/bin/bash /opt/homebrew/bin/bash", "/opt/homebrew/bin/bash"},
		{"darwin", "/bin/bash /usr/local/bin/bash", "/usr/local/bin/bash"},
		{"darwin", "/bin/bash", "/bin/bash"},
		{"linux", "/bin/bash /usr/local/bin/bash", "/bin/bash"},
		{"linux", "", "/bin/sh"},
	} {
		got := findBash(c.system, func(name string) (string, error) {
			if slices.Contains(strings.Fields(c.installed), name) {
				return name, nil
			}
			return "", fs.ErrNotExist
		})
		if got != c.want {
			t.Errorf("%s with %q: got %s, want %s", c.system, c.installed, got, c.want)
		}
	}
}
