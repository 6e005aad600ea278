// Package gitread runs git's plumbing commands in a repository whose configuration is not trusted.
package gitread

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
)

// Command prepares a command that only reads. Of all that a configuration can name, such a command
// would start only a file system monitor, or the fetch of an object that a partial clone lacks.
// Both are switched off.
func Command(ctx context.Context, git, dir string, env []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, git, slices.Concat([]string{"--no-pager", "--no-replace-objects", "-c", "core.fsmonitor=false"}, args)...)
	cmd.Dir = dir
	cmd.Env = slices.Concat(env, []string{"GIT_ALLOW_PROTOCOL=none", "GIT_NO_LAZY_FETCH=1", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0"})
	return cmd
}

// Output runs a command. If it fails, the error is the first line of git's complaint.
func Output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if complaint, _, _ := strings.Cut(strings.TrimPrefix(stderr.String(), "fatal: "), "\n"); err != nil && complaint != "" {
		err = errors.New(complaint)
	}
	return string(output), err
}
