//go:build unix

package shim

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// newHome has a made-up Claude Code in ~/real, which is all that the PATH holds.
func newHome(t *testing.T) string {
	home := filepath.Join(t.TempDir(), "it's home")
	for name, value := range map[string]string{"HOME": home, "PATH": home + "/real", "SHELL": "/bin/bash", "XDG_DATA_HOME": "", "ZDOTDIR": "", "XDG_CONFIG_HOME": ""} {
		t.Setenv(name, value)
	}
	put(t, home+"/real/claude", "#!/bin/sh\n")
	return home
}

func put(t *testing.T, file, text string) {
	t.Helper()
	if os.MkdirAll(filepath.Dir(file), 0o755) != nil || os.WriteFile(file, []byte(text), 0o755) != nil {
		t.Fatal("cannot write", file)
	}
}

func installed(t *testing.T, dir string) Place {
	t.Helper()
	place, err := PlaceAt(dir)
	if err == nil {
		_, err = place.Install()
	}
	if err != nil {
		t.Fatal(err)
	}
	return place
}

func TestInstallPutsTheLauncherOnThePathAndRemoveUndoesIt(t *testing.T) {
	home := newHome(t)
	const before = "alias ll='ls -l'\n"
	put(t, home+"/.bashrc", before)
	installed(t, "")
	place := installed(t, "")
	for _, file := range []string{".bashrc", ".profile"} {
		path, err := exec.Command("/bin/sh", "-c", `. "$0"; printf %s "$PATH"`, filepath.Join(home, file)).Output()
		if err != nil || string(path) != place.Dir+":"+home+"/real" {
			t.Errorf("%s gives the PATH %q: %v", file, path, err)
		}
	}
	if _, err := place.Remove(); err != nil {
		t.Fatal(err)
	}
	after, _ := os.ReadFile(home + "/.bashrc")
	left, _ := filepath.Glob(home + "/.[lp]*/*/*")
	if _, err := os.Stat(home + "/.profile"); err == nil || string(after) != before || len(left) > 0 {
		t.Errorf("left behind: %q, %q, or .profile", after, left)
	}
}

func TestAnotherClaudeIsNeitherReplacedNorRemoved(t *testing.T) {
	place, _ := PlaceAt(newHome(t) + "/real")
	_, installErr := place.Install()
	_, removeErr := place.Remove()
	if text, _ := os.ReadFile(place.Launcher()); installErr == nil || removeErr == nil || string(text) != "#!/bin/sh\n" {
		t.Errorf("%v, %v, and it holds %q", installErr, removeErr, text)
	}
}

func TestStatusAndTheRealProgram(t *testing.T) {
	home := newHome(t)
	place, _ := installed(t, home+"/a"), installed(t, home+"/b")
	for _, test := range []struct{ path, bashrc, want string }{
		{"a b real", "alias claude='claude --verbose'", "shim.starts"},
		{"a real", `alias claude="` + "/home/u/.claude/local/claude" + `"`, "shim.alias"},
		{"real a", "", "shim.shadowed"},
		{"real", "", "shim.off-path"},
		{"a b", "", "shim.no-claude"},
	} {
		t.Setenv("PATH", home+"/"+strings.ReplaceAll(test.path, " ", ":"+home+"/"))
		put(t, home+"/.bashrc", test.bashrc)
		status := place.Status()
		if _, detail := status.Describe(); detail.ID != test.want || status.Claude != "" && status.Claude != home+"/real/claude" {
			t.Errorf("%+v: %s, %+v", test, detail.ID, status)
		}
	}
}

func TestWithoutSandlineTheLauncherStartsNothing(t *testing.T) {
	launcher := newHome(t) + "/bin/claude"
	put(t, launcher, script("/gone/sandline"))
	cmd := exec.Command("/bin/sh", launcher)
	if output, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 125 || !strings.Contains(string(output), "needs sandline") {
		t.Errorf("%v: %s", cmd.ProcessState, output)
	}
}

func TestOnlyUpkeepRunsUnconfined(t *testing.T) {
	bundled := newHome(t) + "/real/claude"
	for line, upkeep := range map[string]bool{
		"update": true, "auth|login": true, "--version": true, "plugin|install|x": true, "mcp|add|db|--|node": true, bundled + "|auth|status|--json": true,
		"": false, "update the docs": false, "-p|update": false, "--version|-p|x": false, "mcp|list": false, "mcp|serve": false, "plugin|eval": false,
		"plugin|--flag|eval": false, bundled + "|-p": false, "/bin/sh|update": false,
	} {
		start := Parse(strings.Split(line, "|"))
		if start.Upkeep() != upkeep || (start.Program == bundled) != strings.HasPrefix(line, bundled) {
			t.Errorf("%s: %+v", line, start)
		}
	}
}

func TestArgumentsFromTheEnvironmentAreSeen(t *testing.T) {
	t.Setenv(argsVariable, `["--settings", "a b"]`)
	start := Parse([]string{"--args-from-env"})
	if err := start.TakeArgsFromEnv(); err != nil || strings.Join(start.Args, "|") != "--settings|a b" || os.Getenv(argsVariable) != "" {
		t.Errorf("%v: %q", err, start.Args)
	}
}
