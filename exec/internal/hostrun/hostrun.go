// Package hostrun starts the user's own programs outside the sandbox on a command's behalf, such as
// a credential helper. Nothing that a command can write may decide what runs.
package hostrun

import (
	"context"
	"os/exec"
	"path"
	"slices"
	"strings"
	"time"

	"sandline/exec/internal/environ"
	"sandline/policy/message"
)

// A Host is this machine as the user set it up.
type Host struct {
	// Env is sandline's own environment, without what settings add.
	Env environ.List
	// Writable reports whether a sandboxed command can change what is at an absolute path.
	Writable func(path string) bool
}

// Command prepares a program, named by an absolute path or found on PATH. It starts in the root
// folder and has no terminal, so it finds no file of the project and cannot prompt over the screen.
func (h Host) Command(ctx context.Context, name string, args ...string) (*exec.Cmd, error) {
	program, err := h.Find(name)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = "/", h.environment()
	cmd.WaitDelay = time.Second // an agent that it starts may keep its output open
	detach(cmd)
	return cmd, nil
}

// Shell prepares a line of the user's, with further arguments, as git runs those in its configuration.
func (h Host) Shell(ctx context.Context, line string, args ...string) (*exec.Cmd, error) {
	if err := h.Vet(line); err != nil {
		return nil, err
	}
	return h.Command(ctx, "/bin/sh", slices.Concat([]string{"-c", line + ` "$@"`, "sh"}, args)...)
}

// Find gives a program's path.
func (h Host) Find(name string) (string, error) {
	candidates := []string{name}
	if !strings.Contains(name, "/") {
		candidates = nil
		for _, dir := range h.searchPath() {
			candidates = append(candidates, path.Join(dir, name))
		}
	}
	for _, file := range candidates {
		if !path.IsAbs(file) || h.Writable(file) && isProgram(file) {
			return "", errWritable(file)
		} else if isProgram(file) {
			return file, nil
		}
	}
	return "", message.New("remote.not-found", message.Code("program", name)).Err()
}

func isProgram(file string) bool {
	_, err := exec.LookPath(file)
	return err == nil
}

func errWritable(file string) error {
	return message.New("remote.writable-program", message.Text("path", file)).Err()
}

// Vet refuses a command line that names a path which commands can write, or a program that leads to one.
func (h Host) Vet(line string) error {
	if file := h.writableIn(line); file != "" {
		return errWritable(file)
	}
	for _, word := range words(line) {
		for _, dir := range h.searchPath() {
			if file := path.Join(dir, word); !strings.Contains(word, "/") && isProgram(file) && h.Writable(file) {
				return errWritable(file)
			}
		}
	}
	return nil
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n:=,;|&<>()!`'\"", r) })
}

// writableIn gives the first such path in a text. One with spaces is found between its quotes or colons.
func (h Host) writableIn(text string) string {
	home := h.Env.Get("HOME") + "/"
	text = strings.NewReplacer("~/", home, "$HOME/", home, "${HOME}/", home, `\ `, " ").Replace(text)
	for _, word := range slices.Concat(words(text), strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(":=!'\"", r) })) {
		if len(word) > 2 && word[0] == '-' { // as in -F/path
			word = word[2:]
		}
		if path.IsAbs(word) && h.Writable(path.Clean(word)) {
			return word
		}
	}
	return ""
}

func (h Host) searchPath() []string {
	return slices.DeleteFunc(strings.Split(h.Env.Get("PATH"), ":"), func(dir string) bool { return !path.IsAbs(dir) || h.Writable(dir) })
}

// environment leaves out each variable that leads to a writable place, as PYTHONPATH or NODE_OPTIONS
// do in an activated project.
func (h Host) environment() environ.List {
	env := slices.DeleteFunc(slices.Clone(h.Env), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return name != "HOME" && name != "SSH_AUTH_SOCK" && h.writableIn(value) != ""
	})
	// With an empty PATH, programs would fall back on defaults that include the current folder.
	env.Set("PATH", strings.Join(append(h.searchPath(), "/usr/bin", "/bin"), ":"))
	return env
}
