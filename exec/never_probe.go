package exec

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sandline/platform"
	"sandline/platform/plan"
	"sandline/policy/boundary"
	"sandline/policy/message"
	"sandline/policy/record"
)

// probeScript prints a line for each argument: "closed", or else the inode of what it could open.
// That tells the real file from an empty mask or from fake data, and reads no content.
const probeScript = `for file; do if true <"$file"; then set -- $(ls -Ldi "$file"); echo "$1"; else echo closed; fi; done`

// probeNevers has a sandbox try one file of each hidden target, and marks those that it could not open.
func (s *Session) probeNevers(ctx context.Context, box *boundary.Sandbox, nevers []boundary.Never, targets []record.Target) error {
	var files []string
	var tried []int
	for i, n := range nevers {
		if n.Verb == "read" && n.Glob == "" {
			if file := firstFileIn(n.Path); file != "" {
				files, tried = append(files, file), append(tried, i)
			}
		}
	}
	if len(files) == 0 {
		return nil
	}
	inside, err := s.runProbe(ctx, box, files)
	if err != nil || len(inside) != len(files) {
		return err
	}
	for j, i := range tried {
		if info, err := os.Stat(files[j]); err == nil && inside[j] == inodeOf(info) {
			return message.New("never.exposed", message.Text("place", placeOfNever(nevers[i])), message.Code("file", files[j])).Err()
		}
		targets[i].Found = record.Hidden
	}
	return nil
}

// firstFileIn gives the target if it is a file, or else a file below it, or "".
func firstFileIn(target string) (found string) {
	const maxEntries = 200
	real, err := filepath.EvalSymlinks(target)
	if err != nil {
		return ""
	}
	entries := 0
	_ = filepath.WalkDir(real, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".git") {
			found = name
		}
		if entries++; found != "" || entries == maxEntries {
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// runProbe is no program of the session: it has no network, and makes no event.
func (s *Session) runProbe(ctx context.Context, box *boundary.Sandbox, files []string) ([]string, error) {
	l := &launch{running: &running{Session: s}, boundary: box}
	p := l.plan()
	p.Hooks = plan.Hooks{}
	sandbox, err := platform.Open(ctx, p)
	if err != nil {
		return nil, err
	}
	defer sandbox.Close()
	output, into, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer output.Close()
	_, err = sandbox.Start(platform.Command{
		Argv: slices.Concat([]string{"/bin/sh", "-c", probeScript, "sh"}, files), Dir: "/", Env: []string{"PATH=/usr/bin:/bin:/run/current-system/sw/bin"}, Stdout: into,
	})
	if into.Close(); err != nil {
		return nil, err
	}
	if _, err := sandbox.Wait(); err != nil {
		return nil, err
	}
	sandbox.Close()
	lines, err := io.ReadAll(output)
	return strings.Fields(string(lines)), err
}
