//go:build unix

package hostrun

import (
	"slices"
	"strings"
	"testing"
)

func host(env ...string) Host {
	return Host{Env: append(env, "HOME=/home/u"), Writable: func(path string) bool {
		return strings.HasPrefix(path+"/", "/home/u/my app/") || strings.HasPrefix(path, "/work")
	}}
}

func TestLinesThatNameWritablePathsAreRefused(t *testing.T) {
	for line, refused := range map[string]bool{
		"ssh -i ~/.ssh/work": false, "!/usr/bin/gh auth git-credential": false,
		"!/work/helper": true, "ssh -F/work/config": true, "store --file=/srv/../work/logins": true, `!"$HOME/my app/helper" x`: true, `~/my\ app/helper`: true,
	} {
		if err := host("PATH=/bin").Vet(line); (err != nil) != refused {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestProgramsStartAwayFromWhatCommandsWrite(t *testing.T) {
	cmd, err := host("PATH=/work/bin::bin:/bin", "PYTHONPATH=/usr/lib:/work", "NODE_OPTIONS=--require /work/x.js", "LANG=C").Command(t.Context(), "sh")
	if err != nil {
		t.Fatal(err)
	}
	if want := []string{"LANG=C", "HOME=/home/u", "PATH=/bin:/usr/bin:/bin"}; cmd.Path != "/bin/sh" || cmd.Dir != "/" || !slices.Equal(cmd.Env, want) {
		t.Errorf("%s in %s with %q", cmd.Path, cmd.Dir, cmd.Env)
	}
	if _, err := host().Find("./helper"); err == nil {
		t.Error("a relative path was accepted")
	}
}
