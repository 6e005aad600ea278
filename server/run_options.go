package server

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sandline/exec"
	"sandline/server/internal/dispatch"
	"sandline/server/internal/workspace"
)

// commandSpec says what to run and where.
type commandSpec struct {
	Command string            `json:"command"`
	Argv    []string          `json:"argv"`
	Cwd     string            `json:"cwd"`
	Env     map[string]string `json:"env"`
	Mode    string            `json:"mode"`
}

// runOptions leaves the buffers out: what is not saved must not widen a sandbox.
func (s *session) runOptions(spec commandSpec, pty *terminalSize) (exec.Options, workspace.Folder, error) {
	if err := cmp.Or(spec.check(pty != nil), pty.check()); err != nil {
		return exec.Options{}, workspace.Folder{}, dispatch.Invalid("%v", err)
	}
	start, err := s.folderArgument(spec.Cwd)
	if err != nil {
		return exec.Options{}, workspace.Folder{}, err
	}
	// The real path counts, so that a link in a trusted folder cannot lend its trust.
	cwd := start.Real
	folder := start
	if _, inWorkspace := s.workspace.FolderOf(cwd); inWorkspace {
		folder, _ = s.workspace.ProjectOf(cwd)
	}
	options := exec.Options{
		Settings: s.machine, WorkDir: cwd, Trust: s.trusts(folder),
		Command: spec.Command, Argv: spec.Argv, Mode: spec.Mode,
	}
	options.Settings.Dir = folder.Real
	added := map[string]string{}
	if pty != nil {
		options.Terminal = &exec.Terminal{Size: exec.Size(*pty)}
		added["TERM"] = "xterm-256color"
	}
	maps.Copy(added, spec.Env)
	options.Settings.Env = withVariables(options.Settings.Env, added)
	return options, folder, nil
}

func (spec commandSpec) check(interactive bool) error {
	switch {
	case spec.Command != "" && len(spec.Argv) > 0:
		return errors.New("give either command or argv, not both")
	case spec.Command == "" && len(spec.Argv) == 0 && !interactive:
		return errors.New("give a command or an argv; only a run with a pty may leave both out")
	}
	for name := range spec.Env {
		if name == "" || strings.Contains(name, "=") {
			return fmt.Errorf("env: %q is not the name of a variable", name)
		}
	}
	return nil
}

func withVariables(env []string, added map[string]string) []string {
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		_, replaced := added[name]
		return replaced
	})
	for name, value := range added {
		env = append(env, name+"="+value)
	}
	return env
}

// trusts reports whether the user's trust in the workspace extends to a project.
func (s *session) trusts(project workspace.Folder) bool {
	_, inWorkspace := s.workspace.FolderOf(project.Real)
	return s.client.Trusted && inWorkspace && !s.workspace.Planted(project)
}
