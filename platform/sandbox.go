package platform

import (
	"context"
	"errors"
	"net"
	"os"
	"syscall"

	"sandline/platform/plan"
)

// backend is one system's sandbox. Each system also supplies three functions:
//
//	runInit()
//	probe(context.Context, plan.Plan) Support
//	open(context.Context, plan.Plan) (backend, error)
type backend interface {
	mode() Mode
	proxy() Proxy
	listen(port int) (net.Listener, error)
	dial(ctx context.Context, port int) (net.Conn, error)
	ports() []int
	follow() error
	start(Command) (terminal *os.File, err error)
	signal(syscall.Signal) error
	resize(Size) error
	wait() (Exit, error)
	close() error
}

// Probe finds out whether a plan's sandbox can start here, by trying. The zero
// Plan asks about the machine in general.
func Probe(ctx context.Context, p plan.Plan) Support { return probe(ctx, p) }

// Sandbox confines one command. Its methods are safe for concurrent use.
type Sandbox struct{ backend backend }

// Open builds a sandbox, or fails: nothing ever runs unconfined. The context
// bounds only the opening. The caller must Close the result.
func Open(ctx context.Context, p plan.Plan) (*Sandbox, error) {
	opened, err := open(ctx, p)
	if err != nil {
		return nil, worded(err)
	}
	return &Sandbox{opened}, nil
}

// Proxy is the sandbox's only way to the network.
type Proxy struct {
	Listener net.Listener // closed with the sandbox
	Address  string       // host:port, as the command must dial it
	Password string       // set where other programs can reach the listener too
}

// Command is what a sandbox runs.
type Command struct {
	Argv []string // Argv[0] is looked up on the PATH of Env, inside the sandbox
	Dir  string
	Env  []string // the whole environment; it reaches the command only
	// The streams are handed over as they are, and the caller keeps its own
	// copies. None may be a terminal or a folder. A nil stream is the new
	// terminal if there is one, or else the null device.
	Stdin, Stdout, Stderr *os.File
	// Terminal asks for a private controlling terminal of this size.
	Terminal *Size
	// Divert, if set, makes each program that the command's descendants start
	// run as this binary instead, which learns of it and of this note from
	// [Diverted]. It needs [ModeGuard] and plan.Linux.Divert.
	Divert string
}

// Size is a terminal's size in cells.
type Size struct{ Cols, Rows int }

// Exit is how a command ended. One that could not be found has code 127, and
// one that could not be executed 126, with the reason on its standard error.
type Exit struct {
	Code   int            // 128 plus the signal, if there is one
	Signal syscall.Signal // the signal that killed it, or 0
}

// Mode tells which mechanism protects files.
func (s *Sandbox) Mode() Mode { return s.backend.mode() }

// Proxy returns the listener on which the caller must serve a proxy.
func (s *Sandbox) Proxy() Proxy { return s.backend.proxy() }

// Listen accepts the connections that the command makes to a port of its own
// loopback. It returns [errors.ErrUnsupported] where that is the host's.
func (s *Sandbox) Listen(port int) (net.Listener, error) { return s.backend.listen(port) }

// Dial connects to a port on the sandbox's loopback.
func (s *Sandbox) Dial(ctx context.Context, port int) (net.Conn, error) {
	return s.backend.dial(ctx, port)
}

// Ports lists, in order, the TCP ports at which something listens on the sandbox's loopback, the
// caller's own listeners included. It is empty where that loopback is the host's.
func (s *Sandbox) Ports() []int { return s.backend.ports() }

// Follow calls the plan's hook of that name now. When it returns, the paths that the hook opens or
// hides are so, along with the denials that came with them.
func (s *Sandbox) Follow() error { return worded(s.backend.follow()) }

// Start runs the command; it may be called once. If the command asks for a
// terminal, Start returns the master side, which the caller must close. Reading
// it fails (with EIO on Linux) once the sandbox has ended and all is read.
func (s *Sandbox) Start(command Command) (terminal *os.File, err error) {
	if len(command.Argv) == 0 {
		return nil, errors.New("no command to run")
	}
	return s.backend.start(command)
}

// Signal signals the command's process group.
func (s *Sandbox) Signal(signal syscall.Signal) error { return s.backend.signal(signal) }

// Resize sets the size of the command's terminal.
func (s *Sandbox) Resize(size Size) error { return s.backend.resize(size) }

// Wait blocks until the command has ended, and with it all that it started.
// After Close it reports death by SIGKILL. An error means that the sandbox
// stopped the command, as it does when a protection is lost; the error says why.
func (s *Sandbox) Wait() (Exit, error) {
	exit, err := s.backend.wait()
	return exit, worded(err)
}

// Close kills whatever still runs and cleans up. It may be called repeatedly.
func (s *Sandbox) Close() error { return s.backend.close() }
