package server

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"sandline/exec"
	"sandline/exec/advice"
	"sandline/policy/message"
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

// job is a program, the session that it runs in, and the project whose settings apply.
type job struct {
	options exec.Options
	program exec.Program
	folder  workspace.Folder
}

// newJob leaves the buffers out: what is not saved must not widen a sandbox.
func (s *session) newJob(spec commandSpec, pty *terminalSize) (*job, error) {
	if err := cmp.Or(spec.check(pty != nil), pty.check()); err != nil {
		return nil, dispatch.Invalid("%s", s.show(message.Of(err)))
	}
	start, err := s.folderArgument(spec.Cwd)
	if err != nil {
		return nil, err
	}
	// The real path counts, so that a link in a trusted folder cannot lend its trust.
	cwd := start.Real
	folder := start
	if _, inWorkspace := s.workspace.FolderOf(cwd); inWorkspace {
		folder, _ = s.workspace.ProjectOf(cwd)
	}
	options := exec.Options{Settings: s.machine, Trust: s.trusts(folder), Mode: spec.Mode}
	program := exec.Program{WorkDir: cwd, Command: spec.Command, Argv: spec.Argv}
	options.Settings.Dir = folder.Real
	added := map[string]string{}
	if pty != nil {
		program.Terminal = &exec.Terminal{Size: exec.Size(*pty)}
		added["TERM"] = "xterm-256color"
	}
	maps.Copy(added, spec.Env)
	options.Settings.Env = withVariables(options.Settings.Env, added)
	options.Adviser = advice.Adviser{Settings: options.Settings, Trust: options.Trust}
	return &job{options, program, folder}, nil
}

func (spec commandSpec) check(interactive bool) error {
	switch {
	case spec.Command != "" && len(spec.Argv) > 0:
		return errors.New("give either command or argv, not both")
	case spec.Command == "" && len(spec.Argv) == 0 && !interactive:
		return message.New("server.no-command").Err()
	}
	for name := range spec.Env {
		if name == "" || strings.Contains(name, "=") {
			return message.New("server.bad-variable", message.Code("name", name)).Err()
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
