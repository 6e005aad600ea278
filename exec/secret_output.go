package exec

import (
	"io"
	"io/fs"
	"os"
	"reflect"
	"sync"

	"sandline/exec/internal/vault"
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
	if program.isChild() && !s.boundary.PrintsCredentials() {
		s.output.watch(&program, &s.kept.vault)
	} else if len(s.wanting()) > 0 {
		s.output.watch(&program, nil)
	}
	return &program
}

// watch replaces a program's streams. With a vault, they replace its secrets.
func (o *watchedOutput) watch(program *Program, known *vault.Vault) {
	through := func(to io.Writer) io.Writer {
		if to == nil || isNull(to) || known == nil && fileType(to).IsRegular() {
			return to
		}
		if known != nil {
			redactor := known.Writer(to)
			to, o.redactors = redactor, append(o.redactors, redactor)
		}
		return &tap{o, to}
	}
	switch {
	case program.Terminal == nil && isSame(program.Stdout, program.Stderr):
		program.Stdout = through(program.Stdout)
		program.Stderr = program.Stdout
	case known != nil || fileType(program.Stdout) != fs.ModeNamedPipe:
		program.Stdout, program.Stderr = through(program.Stdout), through(program.Stderr)
	default: // a pipe may carry much, and errors do not go there
		program.Stderr = through(program.Stderr)
	}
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
func (o *watchedOutput) flush() {
	for _, redactor := range o.redactors {
		redactor.Close()
	}
}

func (s *secrets) flush() { s.output.flush() }
