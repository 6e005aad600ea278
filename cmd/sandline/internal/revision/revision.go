// Package revision reads files as they were at a git revision.
//
// The repository may be a stranger's, so only plumbing that runs no hook, filter or pager is used,
// and the two ways left for its configuration to start a program are shut.
package revision

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A settings file larger than this is refused anyway, so more of it is never read.
const maxFileSize = 8 << 20

// Read gives what each of the files held at a revision of the repository around dir. A file that
// did not exist then is empty. Files outside the repository, and those that git ignores and did
// not have, have no past and are left out.
func Read(dir, revision string, files []string) (map[string]string, error) {
	up, err := git(dir, "", "rev-parse", "--show-cdup")
	if err != nil {
		return nil, err
	}
	root := filepath.Join(dir, strings.TrimSpace(up))
	commit, err := git(root, "", "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("%q is not a commit of this repository", revision)
	}
	commit = strings.TrimSpace(commit)
	past := map[string]string{}
	for _, file := range files {
		name, err := filepath.Rel(root, file)
		if err != nil || !filepath.IsLocal(name) {
			continue
		}
		name = filepath.ToSlash(name)
		content, kind, err := show(root, commit+":"+name)
		switch {
		case err != nil:
			return nil, err
		case kind == "blob":
			past[file] = content
		case kind == "symlink": // It led out of the repository, to something with no past.
		case kind == "missing" && listed(root, commit, name):
			return nil, fmt.Errorf("this clone lacks the content of %s at %s; fetch it first, as with git show", name, revision)
		case kind == "missing" && ignored(root, name):
		default:
			past[file] = ""
		}
	}
	return past, nil
}

// listed tells a file that a partial clone has not fetched from one that never was.
func listed(root, commit, name string) bool {
	entry, err := git(root, "", "ls-tree", commit, "--", ":(literal)"+name)
	return entry != "" || err != nil
}

func ignored(root, name string) bool {
	_, err := git(root, name+"\x00", "check-ignore", "-z", "--stdin")
	return err == nil
}

// show asks for one object, through links. Its kind is "blob" for a file.
func show(root, object string) (content, kind string, err error) {
	if strings.ContainsAny(object, "\r\n") {
		return "", "", fmt.Errorf("git cannot be asked for %q", object)
	}
	answer, err := git(root, object+"\n", "cat-file", "--batch=%(objecttype) %(objectsize)", "--follow-symlinks")
	header, body, _ := strings.Cut(answer, "\n")
	if strings.HasSuffix(header, " missing") {
		return "", "missing", err
	}
	kind, number, _ := strings.Cut(header, " ")
	size, _ := strconv.Atoi(number)
	if size > maxFileSize {
		return "", "", fmt.Errorf("%s is larger than 8 MiB", object)
	}
	return body[:min(size, len(body))], kind, err
}

func git(dir, input string, args ...string) (string, error) {
	cmd := exec.Command("git", slices.Concat([]string{"--no-pager", "--no-replace-objects", "-c", "core.fsmonitor=false"}, args)...)
	// With no protocol allowed, a partial clone cannot fetch a missing file through a helper of its choosing.
	cmd.Env = append(os.Environ(), "GIT_ALLOW_PROTOCOL=none", "GIT_NO_LAZY_FETCH=1", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0")
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader(input), &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if errors.Is(err, exec.ErrNotFound) {
		return "", errors.New("diff needs git, which is not on PATH")
	} else if err != nil {
		return "", err
	}
	output, _ := io.ReadAll(io.LimitReader(stdout, 2*maxFileSize))
	stdout.Close()
	if err := cmd.Wait(); err != nil {
		message, _, _ := strings.Cut(strings.TrimPrefix(stderr.String(), "fatal: "), "\n")
		return string(output), fmt.Errorf("git %s: %s (%w)", args[0], message, err)
	}
	return string(output), nil
}
