package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sandline/platform"
	"sandline/policy"
	"sandline/policy/message"
)

// app holds the streams and the flags that commands share.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	dir            string
	repoOnly       bool
	targetOS       string
	claudeFlags    string
	claudeVersion  string
	lang           string

	notedManagedDir bool
	// throughShim is set when the launcher named "claude" started us.
	throughShim bool
}

// chooseLanguage follows the environment, unless --lang is given or a program reads the output.
func (a *app) chooseLanguage(cmd *cobra.Command) {
	forProgram := false
	for _, name := range []string{"json", "format"} {
		if flag := cmd.Flags().Lookup(name); flag != nil {
			forProgram = forProgram || slices.Contains([]string{"true", "json", "sarif", "github"}, flag.Value.String())
		}
	}
	if a.lang == "" && !forProgram {
		a.lang = string(message.LanguageOf(cmp.Or(os.Getenv("SANDLINE_LANG"), os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG"))))
	}
}

func (a *app) printer() message.Printer { return message.Printer{Language: message.Language(a.lang)} }

// addOSFlag adds the flags that say what to judge under, for the commands that only reason.
func (a *app) addOSFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.claudeFlags, "claude-flags", "", "judge as if Claude Code were started with these shell-quoted `FLAGS`")
	cmd.Flags().StringVar(&a.claudeVersion, "claude-version", "", "judge as this `RELEASE` of Claude Code, not the one found here")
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
	if named := os.Getenv("SANDLINE_MANAGED_DIR"); named != "" && !a.repoOnly && !a.notedManagedDir {
		if _, err := os.Stat(named); err != nil {
			a.notedManagedDir = true
			a.say(message.New("source.no-managed-folder", message.Code("folder", named)))
		}
	}
	return policy.Input{
		Dir: dir, Home: machine.Home, ConfigDir: machine.ConfigDir, ManagedDir: machine.ManagedDir,
		TempDir: machine.TempDir, OS: cmp.Or(a.targetOS, machine.OS), Env: os.Environ(), Disk: platform.Disk(),
		RepoOnly: a.repoOnly, Language: a.lang, ClaudeFlags: a.claudeFlags, ClaudeVersion: a.claudeVersion,
	}, policy.ValidateRelease(a.claudeVersion)
}

// realFolder gives a folder's path as a process that starts in it would see it.
func realFolder(dir string) (string, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", message.New("source.not-a-folder", message.Text("path", dir)).Err()
	}
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	return platform.ToSlash(dir), err
}

// note tells the user something that is not a result.
func (a *app) note(text string) {
	lines := message.EscapeLines(policy.Mask(strings.TrimRight(text, "\n")), "  ")
	fmt.Fprintln(a.stderr, "sandline:", strings.Join(lines, "\n  "))
}

func (a *app) say(m message.Message) { a.note(a.printer().Text(m)) }

func (a *app) printJSON(value any) error { return message.WriteJSON(a.stdout, value) }
