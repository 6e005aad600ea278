//go:build linux

package linux

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"

	"sandline/platform/internal/link"
)

// process is a running bubblewrap.
type process struct {
	*exec.Cmd
	ended  chan struct{}
	output bytes.Buffer // of bubblewrap and init, never of the command
}

// launch starts bubblewrap, and in it init.
func (s *Sandbox) launch(command, arguments []string) error {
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
	p.Cmd = &exec.Cmd{
		Path: command[0], Args: command, Dir: "/",
		// Nothing of the user's environment or terminal. Init's threads mostly
		// sit in system calls, and must not queue for a turn to run.
		Env: []string{"GOMAXPROCS=4"}, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
		Stdout: &p.output, Stderr: &p.output,
		ExtraFiles: []*os.File{initEnd, binary, argumentsFile},
	}
	if err := p.start(); err != nil {
		conn.Close()
		return unusableBubblewrap(command[0], err)
	}
	s.link, s.bwrap = conn, p
	go s.listen()
	return nil
}

func (p *process) start() error {
	started := make(chan error)
	go func() {
		// --die-with-parent means the parent thread, which must therefore last.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.ended)
		err := p.Start()
		if started <- err; err == nil {
			_ = p.Wait() // init reports the outcome; death explains its silence
		}
	}()
	return <-started
}

// deathError is the end of a sandbox whose init gave no last word.
type deathError struct {
	said      string
	overMount bool // it names one of the paths to be mounted
}

func (e *deathError) Error() string { return "the sandbox ended unexpectedly: " + e.said }

// death waits for bubblewrap to end, and tells why it did.
func (p *process) death() error {
	<-p.ended
	said, _, _ := strings.Cut(strings.TrimSpace(p.output.String()), "\n")
	return &deathError{said: cmp.Or(said, p.ProcessState.String())}
}
