package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"sandline/cmd/sandline/internal/term"
	"sandline/platform"
	"sandline/policy"
)

// app holds the streams and the flags that commands share.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	dir            string
	repoOnly       bool
	targetOS       string
}

// addOSFlag is for the commands that only reason.
func (a *app) addOSFlag(cmd *cobra.Command) {
	addChoiceFlag(cmd, &a.targetOS, "os", "judge as on this OS, not this machine's", "linux", "macos", "windows")
}

// input describes this machine and the start folder to the policy.
func (a *app) input() (policy.Input, error) {
	machine, err := platform.Dirs()
	if err != nil {
		return policy.Input{}, err
	}
	dir, err := realFolder(a.dir)
	if err != nil {
		return policy.Input{}, err
	}
	return policy.Input{
		Dir: dir, Home: machine.Home, ConfigDir: machine.ConfigDir, ManagedDir: machine.ManagedDir,
		TempDir: machine.TempDir, OS: cmp.Or(a.targetOS, machine.OS), Env: os.Environ(), Disk: platform.Disk(),
		RepoOnly: a.repoOnly,
	}, nil
}

// realFolder gives a folder's path as a process that starts in it would see it.
func realFolder(dir string) (string, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder", dir)
	}
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	return filepath.ToSlash(dir), err
}

// note tells the user something that is not a result.
func (a *app) note(message string) {
	lines := strings.Split(strings.TrimRight(message, "\n"), "\n")
	for i, line := range lines {
		lines[i] = term.Escape(policy.Mask(strings.ReplaceAll(line, "\t", "  ")))
	}
	fmt.Fprintln(a.stderr, "sandline:", strings.Join(lines, "\n  "))
}

func (a *app) printJSON(value any) error {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
