package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"sandline/policy/conformance"
	"sandline/policy/conformance/claude"
)

const (
	claudePath   = "/opt/bin/claude"
	sandboxLog   = "/var/bwrap.log"
	notSandboxed = "the command did not run in the sandbox"
)

// runInside lays out the throw-away machine that it runs in, and plays one session.
func runInside(in io.Reader, out io.Writer) error {
	if self, _ := os.Executable(); self != "/opt/replay" {
		return errors.New("refusing to overwrite files outside a throw-away machine")
	}
	var cases []conformance.Case
	if err := json.NewDecoder(in).Decode(&cases); err != nil {
		return err
	}
	s := newSession(cases)
	server := httptest.NewServer(s.Model)
	env := append([]string{
		"HTTP_PROXY=" + server.URL, "HTTPS_PROXY=" + server.URL, "NO_PROXY=127.0.0.1", "HOST_SERVER=" + server.URL + "/",
	}, cases[0].Environ()...)
	if err := layOut(cases[0].Machine, env); err != nil {
		return err
	}
	if err := s.run(slices.Concat(env, claude.Environment(server.URL))); err != nil {
		return err
	}
	results := s.results()
	for i, c := range cases {
		if c.After != "" {
			output, err := bash(c.After, env)
			if err != nil {
				return err
			}
			results[i].Answer.After = marked(output)
		}
	}
	return json.NewEncoder(out).Encode(results)
}

func layOut(m conformance.Machine, env []string) error {
	contents := m.Contents()
	contents[sandboxLog] = nil
	for name, data := range contents {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, data, 0o644)); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(conformance.Project, 0o755); err != nil {
		return err
	}
	_, err := bash("git init -q\n"+m.Setup, env)
	return err
}

func bash(script string, env []string) (string, error) {
	cmd := exec.Command("/bin/bash", "-ec", script)
	cmd.Dir, cmd.Env, cmd.Stderr = conformance.Project, env, os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("the script %q: %w", script, err)
	}
	return string(output), nil
}

// marked keeps the lines that start with "= ". The rest is the wording of errors, which may differ.
func marked(text string) []string {
	lines := []string{}
	for line := range strings.Lines(text) {
		if rest, found := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "= "); found {
			lines = append(lines, rest)
		}
	}
	return lines
}
