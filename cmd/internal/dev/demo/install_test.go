//go:build install

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func output(t *testing.T, dir string, argv ...string) string {
	t.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = dir
	text, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", strings.Join(argv, " "), err, text)
	}
	return strings.TrimSpace(string(text))
}

func checkInstalled(t *testing.T, binary, share string) {
	t.Helper()
	if got := output(t, "/", binary, "--version"); got != "sandline version 1.2.3" {
		t.Errorf("--version gives %q", got)
	}
	if script, err := os.ReadFile(filepath.Join(share, "bash-completion/completions/sandline")); !strings.Contains(string(script), "__start_sandline") {
		t.Errorf("no bash completion: %v", err)
	}
	if err := play(binary, t.Output()); err != nil {
		t.Error(err)
	}
}

func TestInstallFromGit(t *testing.T) {
	dir := t.TempDir()
	output(t, dir, "git", "clone", "-q", "file://"+output(t, ".", "git", "rev-parse", "--show-toplevel"), "clone")
	output(t, dir, "make", "-C", "clone", "install", "VERSION=1.2.3", "PREFIX="+dir+"/my prefix")
	if err := os.RemoveAll(dir + "/clone"); err != nil {
		t.Fatal(err)
	}
	checkInstalled(t, dir+"/my prefix/bin/sandline", dir+"/my prefix/share")
}

func TestInstallFromRelease(t *testing.T) {
	dir := t.TempDir()
	output(t, output(t, ".", "git", "rev-parse", "--show-toplevel"), "make", "dist", "VERSION=1.2.3", "DIST="+dir)
	if sums := output(t, dir, "sha256sum", "-c", "SHA256SUMS"); strings.Count(sums, ": OK") != 11 {
		t.Errorf("want six archives, three packages, the action and the plugin:\n%s", sums)
	}

	archive := "sandline_1.2.3_linux_" + runtime.GOARCH
	output(t, dir, "tar", "-xzf", archive+".tar.gz")
	checkInstalled(t, filepath.Join(dir, archive, "sandline"), filepath.Join(dir, archive, "share"))

	deb := "sandline_1.2.3_" + runtime.GOARCH + ".deb"
	if depends := output(t, dir, "dpkg-deb", "--field", deb, "Depends"); depends != "bubblewrap" {
		t.Errorf("the package depends on %q", depends)
	}
	output(t, dir, "dpkg-deb", "--extract", deb, "root")
	checkInstalled(t, dir+"/root/usr/bin/sandline", dir+"/root/usr/share")

	for name, install := range map[string]func(*testing.T, string){"npm": installFromNpm, "homebrew": installWithBrew, "action": installAction, "plugin": installPlugin} {
		t.Run(name, func(t *testing.T) { install(t, dir) })
	}
}
