package shim

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sandline/platform"
	"sandline/policy/message"
)

// marker ends the one line that a start-up file gets.
const marker = " # added by sandline shim install"

// startupFiles gives the files in which a shell's PATH is settled. Bash has two: a login shell's
// often reads .bashrc first, and then puts ~/.local/bin in front.
func startupFiles(shell string) []string {
	home, _ := os.UserHomeDir() // PlaceAt has found it
	in := func(name string) string { return filepath.Join(home, name) }
	switch shell {
	case "zsh":
		return []string{filepath.Join(cmp.Or(os.Getenv("ZDOTDIR"), home), ".zshrc")}
	case "fish":
		return []string{filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), in(".config")), "fish/config.fish")}
	case "bash":
		for _, login := range []string{in(".bash_profile"), in(".bash_login")} {
			if _, err := os.Stat(login); err == nil {
				return []string{in(".bashrc"), login}
			}
		}
		return []string{in(".bashrc"), in(".profile")}
	}
	return []string{in(".profile")}
}

func allStartupFiles() []string {
	files := slices.Concat(startupFiles("zsh"), startupFiles("fish"), startupFiles("bash"), startupFiles("sh"))
	return slices.Compact(slices.Sorted(slices.Values(files)))
}

func addToStartup(dir string) (done []message.Message, err error) {
	shell := filepath.Base(os.Getenv("SHELL"))
	line := "export PATH=" + message.ShellWord(dir) + `:"$PATH"`
	if shell == "fish" {
		line = "set -gx PATH " + message.ShellWord(dir) + " $PATH"
	}
	for _, file := range startupFiles(shell) {
		changed, editErr := edit(file, func(text string) string {
			if text = withoutOurLine(text); text != "" && !strings.HasSuffix(text, "\n") {
				text += "\n"
			}
			return text + line + marker + "\n"
		})
		if editErr != nil {
			err = errors.Join(err, message.New("shim.add-yourself", message.Part("cause", message.Of(editErr)), message.Text("line", line)).Wrap(editErr))
		} else if changed {
			done = append(done, message.New("shim.line-added", message.Text("file", file)))
		}
	}
	return done, err
}

func removeFromStartup() (done []message.Message, err error) {
	for _, file := range allStartupFiles() {
		changed, editErr := edit(file, withoutOurLine)
		if err = errors.Join(err, editErr); !changed {
			continue
		}
		done = append(done, message.New("shim.line-removed", message.Text("file", file)))
		if info, statErr := os.Lstat(file); statErr == nil && info.Mode().IsRegular() && info.Size() == 0 {
			err = errors.Join(err, os.Remove(file)) // our line was all that it held
		}
	}
	return done, err
}

func withoutOurLine(text string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if !strings.HasSuffix(strings.TrimSpace(line), marker) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func edit(file string, change func(string) string) (changed bool, err error) {
	before, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	after := change(string(before))
	if after == string(before) {
		return false, nil
	}
	err = platform.WriteFile(file, before, []byte(after))
	return err == nil, err
}

// findAlias gives the start-up file in which an alias leads "claude" to a path, and so past the PATH.
// Claude Code's older installer wrote one.
func findAlias() string {
	for _, file := range startupFiles(filepath.Base(os.Getenv("SHELL"))) {
		text, _ := os.ReadFile(file) // one that cannot be read sets no alias either
		for line := range strings.Lines(string(text)) {
			words := strings.FieldsFunc(line, func(c rune) bool { return strings.ContainsRune(" \t\n=\"'", c) })
			if len(words) > 2 && words[0] == "alias" && words[1] == Name && strings.Contains(words[2], "/") && !strings.Contains(words[2], "sandline") && !IsLauncher(words[2]) {
				return file
			}
		}
	}
	return ""
}
