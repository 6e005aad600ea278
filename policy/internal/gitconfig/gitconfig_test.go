package gitconfig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"sandline/policy/internal/config"
)

func samples() []string {
	return []string{
		"[core]\n\thooksPath = .husky/_\n",
		"\uFEFF[Core]\r\n\tHooksPath=a b  # why\r\n; no = thing\r\n",
		"[core] hooksPath = \" a;b \"c ; comment\n[include]path=../x",
		"[includeIf \"gitdir:~/Work \\\"x\\\"/\"]\n path = one\\\ntwo\\t\\\\\n",
		"[section.Sub]\n\tkey =\n#[other]\n\tnext = \"\"\n",
	}
}

func TestParseAgreesWithGit(t *testing.T) {
	file := filepath.Join(t.TempDir(), "config")
	for _, text := range samples() {
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		want, err := exec.Command("git", "config", "--file", file, "--list", "--null").Output()
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, setting := range Parse(text) {
			got += setting.Key + "\n" + setting.Value + "\x00"
		}
		if got != string(want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range samples() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// No fault hides what follows it.
		settings := Parse(text + "\n\n\n[core]\nhooksPath = last")
		if last := settings[len(settings)-1]; last != (Setting{"core.hookspath", "last", strings.Count(text, "\n") + 5}) {
			t.Errorf("the last setting is %+v", last)
		}
	})
}

func survey(files map[string]string) *Survey {
	disk := fstest.MapFS{"p/.git/HEAD": {}}
	for name, text := range files {
		disk[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return Of(config.Load(config.Input{Dir: "/p", Home: "/home/u", OS: "linux", Disk: config.NewDisk(disk)}))
}

func TestTargets(t *testing.T) {
	found := survey(map[string]string{
		"home/u/.gitconfig":                     "[include]\npath = ~/work.inc\n[core]\nhooksPath = /dev/null",
		"p/.git/config":                         "[includeIf \"onbranch:x\"]\npath = ../conf/a\n[user]\npath = no",
		"p/conf/a":                              "[include]\npath = absent\npath = a\n[core]\nhooksPath = .husky/_",
		"p/.git/worktrees/w/gitdir":             "/p/trees/w/.git\n",
		"p/.git/modules/vendor/lib/HEAD":        "",
		"p/.git/modules/vendor/lib/config":      "[core]\nworktree = ../../../../vendor/lib\nhooksPath = hooks",
		"p/.git/modules/vendor/lib/refs/x/HEAD": "",
	})
	var got []string
	for _, target := range found.Targets {
		got = append(got, fmt.Sprintf("%s %v %s:%d", target.Path, target.Hooks, target.File, target.Line))
	}
	want := []string{
		"/home/u/work.inc false /home/u/.gitconfig:2",
		"/p/conf/a false /p/.git/config:2",
		"/p/conf/absent false /p/conf/a:2",
		"/p/.husky/_ true /p/conf/a:5",
		"/p/vendor/lib/hooks true /p/.git/modules/vendor/lib/config:3",
		"/p/trees/w/.husky/_ true /p/conf/a:5",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]Checkout{{"/p/.git/modules/vendor/lib", "/p/vendor/lib"}}, found.Submodules); diff != "" {
		t.Error(diff)
	}
}

func TestFilesPastALimitAreNamed(t *testing.T) {
	if unread := survey(map[string]string{"p/.git/config": strings.Repeat("#", 8<<20+1)}).Unread; len(unread) != 1 || unread[0] != "/p/.git/config" {
		t.Errorf("a huge file: %q", unread)
	}
	var many strings.Builder
	for index := range maxFiles {
		fmt.Fprintf(&many, "[include]\npath = %d\n", index)
	}
	if len(survey(map[string]string{"p/.git/config": many.String()}).Unread) == 0 {
		t.Error("too many includes went unmentioned")
	}
}
