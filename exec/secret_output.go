package exec

import (
	"io"
	"io/fs"
	"os"
	"reflect"
	"sync"
)

// lastWordsSize is how much of its output is searched for what a failed program lacked.
const lastWordsSize = 8 << 10

// watchedOutput stands between a program and the streams that it was given.
type watchedOutput struct {
	redactors []io.Closer

	mu        sync.Mutex
	lastWords []byte
}

// watch gives the program with streams that replace secrets, under "sandline claude", and that
// remember its last words if it may fail for want of one.
func (s *secrets) watch(program Program) *Program {
	redacts := program.isChild() && !s.boundary.PrintsCredentials()
	if !redacts && len(s.wanting()) == 0 {
		return &program
	}
	s.output = &watchedOutput{}
	through := func(to io.Writer) io.Writer {
		if to == nil || isNull(to) || !redacts && fileType(to).IsRegular() {
			return to
		}
		if redacts {
			redactor := s.kept.vault.Writer(to)
			to, s.output.redactors = redactor, append(s.output.redactors, redactor)
		}
		return &tap{s.output, to}
	}
	switch {
	case program.Terminal == nil && isSame(program.Stdout, program.Stderr):
		program.Stdout = through(program.Stdout)
		program.Stderr = program.Stdout
	case redacts || fileType(program.Stdout) != fs.ModeNamedPipe: // a pipe may carry much, and errors do not go there
		program.Stdout, program.Stderr = through(program.Stdout), through(program.Stderr)
	default:
		program.Stderr = through(program.Stderr)
	}
	return &program
}

// isSame reports whether two streams lead to one place, where their order matters.
func isSame(a, b io.Writer) bool { return isOneWriter(a, b) || os.SameFile(stat(a), stat(b)) }

func isOneWriter(a, b io.Writer) bool { return reflect.ValueOf(&a).Elem().Comparable() && a == b }

type tap struct {
	output *watchedOutput
	to     io.Writer
}

func (t *tap) Write(data []byte) (int, error) {
	o := t.output
	o.mu.Lock()
	if len(o.lastWords) > 2*lastWordsSize {
		o.lastWords = append(o.lastWords[:0], o.lastWords[len(o.lastWords)-lastWordsSize:]...)
	}
	o.lastWords = append(o.lastWords, data[max(0, len(data)-lastWordsSize):]...)
	o.mu.Unlock()
	return t.to.Write(data)
}

// flush delivers what was held back, once the program has ended.
func (s *secrets) flush() {
	if s.output != nil {
		for _, redactor := range s.output.redactors {
			redactor.Close()
		}
	}
}
