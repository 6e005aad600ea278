//go:build linux

package linux

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"

	"sandline/platform/internal/link"
)

// process is a running bubblewrap. Package os/exec would add a trial fork and two
// threads to every start.
type process struct {
	pid    int
	ended  chan struct{} // closed once the next two are set
	status syscall.WaitStatus
	said   string // by bubblewrap and init, never by the command
}

// launch starts bubblewrap, and in it init. The descriptors of inherited follow argumentsFD.
func (s *Sandbox) launch(command, arguments []string, inherited ...*os.File) error {
	// Init runs from a descriptor, so the binary need not be visible inside.
	binary, err := os.Open("/proc/self/exe")
	if err != nil {
		return fmt.Errorf("cannot open this program to run it as the sandbox's init: %w", err)
	}
	defer binary.Close()
	argumentsFile, err := link.MemoryFile([]byte(strings.Join(arguments, "\x00") + "\x00"))
	if err != nil {
		return err
	}
	defer argumentsFile.Close()
	conn, initEnd, err := link.Pair()
	if err != nil {
		return err
	}
	defer initEnd.Close()
	p := &process{ended: make(chan struct{})}
	if err := p.start(command, append([]*os.File{initEnd, binary, argumentsFile}, inherited...)); err != nil {
		conn.Close()
		return unusableBubblewrap(command[0], err)
	}
	s.link, s.bwrap = conn, p
	go s.listen()
	return nil
}

func (p *process) start(command []string, files []*os.File) error {
	output, err := link.MemoryFile(nil)
	if err != nil {
		return err
	}
	attributes := &syscall.ProcAttr{
		// Nothing of the user's environment or terminal. Init's threads mostly
		// sit in system calls, and must not queue for a turn to run.
		Dir: "/", Env: []string{"GOMAXPROCS=4"}, Sys: &syscall.SysProcAttr{Setsid: true},
		Files: []uintptr{output.Fd(), output.Fd(), output.Fd()},
	}
	for _, file := range files {
		attributes.Files = append(attributes.Files, file.Fd())
	}
	started := make(chan error)
	go func() {
		// --die-with-parent means the parent thread, which must therefore last.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.ended)
		defer output.Close()
		var err error
		p.pid, err = syscall.ForkExec(command[0], command, attributes)
		if started <- err; err == nil {
			p.wait(output)
		}
	}()
	return <-started
}

func (p *process) wait(output *os.File) {
	for err := error(syscall.EINTR); errors.Is(err, syscall.EINTR); {
		_, err = syscall.Wait4(p.pid, &p.status, 0, nil)
	}
	text := make([]byte, 4096)
	size, _ := output.ReadAt(text, 0) // it is shorter, as a rule
	p.said, _, _ = strings.Cut(strings.TrimSpace(string(text[:size])), "\n")
}

// deathError is the end of a sandbox whose init did not report why.
type deathError struct {
	said      string
	overMount bool // it names one of the paths to be mounted
}

func (e *deathError) Error() string { return "the sandbox ended unexpectedly: " + e.said }

// death waits for bubblewrap to end, and tells why it did.
func (p *process) death() error {
	<-p.ended
	outcome := fmt.Sprint("exit status ", p.status.ExitStatus())
	if p.status.Signaled() {
		outcome = "signal: " + p.status.Signal().String()
	}
	return &deathError{said: cmp.Or(p.said, outcome)}
}
