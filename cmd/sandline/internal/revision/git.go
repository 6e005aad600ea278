package revision

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"

	"sandline/exec/gitread"
	"sandline/policy/message"
)

func command(dir string, args ...string) *exec.Cmd {
	return gitread.Command(context.Background(), "git", dir, os.Environ(), args...)
}

// git runs a command and gives its output without the final newline.
func git(dir string, args ...string) (string, error) {
	output, err := gitread.Output(command(dir, args...))
	if errors.Is(err, exec.ErrNotFound) {
		return "", message.New("revision.no-git").Err()
	} else if err != nil {
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	return strings.TrimSuffix(output, "\n"), nil
}

// records splits the output of a command that was given -z.
func records(output string) []string {
	return strings.FieldsFunc(output, func(c rune) bool { return c == 0 })
}

// No source of this size is read, so only the size of a larger file is kept.
const maxFileSize = 8 << 20

type blob struct {
	data []byte
	size int64
}

// A store reads files by their ids, all through one git process.
type store struct {
	dir string

	mu      sync.Mutex
	process *exec.Cmd
	ask     io.WriteCloser
	answers *bufio.Reader
	blobs   map[string]blob
}

func (s *store) read(id string) (blob, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if b, found := s.blobs[id]; found {
		return b, nil
	}
	if err := s.start(); err != nil {
		return blob{}, err
	}
	var b blob
	fmt.Fprintln(s.ask, id)
	// For a missing object git gives no size, or ends.
	if _, err := fmt.Fscanf(s.answers, "size %d\n", &b.size); err != nil {
		s.stop()
		return b, err
	}
	b.data = make([]byte, min(b.size, maxFileSize+1))
	if _, err := io.ReadFull(s.answers, b.data); err != nil {
		return b, err
	}
	s.blobs[id] = b
	_, err := io.CopyN(io.Discard, s.answers, b.size-int64(len(b.data))+1)
	return b, err
}

func (s *store) start() error {
	if s.process != nil {
		return nil
	}
	process := command(s.dir, "cat-file", "--batch=size %(objectsize)")
	ask, err := process.StdinPipe()
	if err != nil {
		return err
	}
	answers, err := process.StdoutPipe()
	if err == nil {
		err = process.Start()
	}
	if err == nil {
		s.process, s.ask, s.answers = process, ask, bufio.NewReader(answers)
	}
	return err
}

func (s *store) stop() {
	if s.process != nil {
		s.ask.Close()
		_ = s.process.Wait() // every answer has been read
		s.process = nil
	}
}
