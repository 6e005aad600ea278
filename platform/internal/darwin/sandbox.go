//go:build unix

package darwin

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"

	"github.com/creack/pty"

	"sandline/platform/plan"
)

// Tools are the system's programs.
type Tools struct{ SandboxExec, Log string }

// SystemTools gives the programs of macOS, which no user can replace.
func SystemTools() Tools { return Tools{"/usr/bin/sandbox-exec", "/usr/bin/log"} }

// Command is what a sandbox runs; see platform.Command.
type Command struct {
	Argv, Env             []string
	Dir                   string
	Stdin, Stdout, Stderr *os.File
	Terminal              *pty.Winsize
}

// Sandbox confines one command.
type Sandbox struct {
	// Proxy is on the host's loopback, which others can reach; hence Password.
	Proxy    net.Listener
	Password string

	tools Tools
	spec  rules

	mu       sync.Mutex
	closed   bool
	group    int // the command's process group, while it runs
	terminal *os.File
	ended    chan struct{}
	status   syscall.WaitStatus
}

// Open prepares a sandbox. Call [SelfTest] first.
func Open(tools Tools, p plan.Plan) (*Sandbox, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return &Sandbox{Proxy: listener, Password: rand.Text(), tools: tools, spec: resolve(p)}, nil
}

// Start runs the command, and returns the master side of its terminal, if any.
func (s *Sandbox) Start(command Command) (_ *os.File, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || s.ended != nil {
		return nil, errors.New("this sandbox has been used")
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	r := run{id: "sandline-" + rand.Text(), proxyPort: s.Proxy.Addr().(*net.TCPAddr).Port}
	r.self, _ = followLinks(self)
	var own *os.File
	if command.Terminal != nil {
		if s.terminal, own, err = pty.Open(); err != nil {
			return nil, fmt.Errorf("cannot open a terminal: %w", err)
		}
		r.terminal = own.Name()
		err = pty.Setsize(s.terminal, command.Terminal)
	}
	if err == nil {
		command.Argv = append([]string{r.self, enterFlag}, command.Argv...)
		err = s.launch(buildProfile(s.spec, r), command, own)
	}
	if err != nil {
		own.Close()
		s.terminal.Close()
		return nil, err
	}
	return s.terminal, nil
}

func (s *Sandbox) launch(p *profile, command Command, terminal *os.File) error {
	logger, stopLogger := s.followLog(p)
	process, err := startConfined(s.tools.SandboxExec, p.text.String(), command, terminal)
	if err != nil {
		stopLogger()
		return err
	}
	s.group, s.ended = process.Process.Pid, make(chan struct{})
	dismiss := watchOver(append(logger, strconv.Itoa(-s.group)))
	go func() {
		defer close(s.ended)
		_ = process.Wait() // the status says it all
		s.status = process.ProcessState.Sys().(syscall.WaitStatus)
		s.mu.Lock()
		_ = s.signal(syscall.SIGKILL) // whatever it left behind
		s.group = 0
		s.mu.Unlock()
		terminal.Close() // not sooner, or a command that closed its own copies would be hung up on
		dismiss()
		stopLogger()
	}()
	return nil
}

// followLog reports blocked writes as far as the system log allows. It returns
// the id of the process that it started, if it did.
func (s *Sandbox) followLog(p *profile) (ids []string, stop func()) {
	if s.spec.Hooks.OnBlockedWrite == nil {
		return nil, func() {}
	}
	logger := helper(s.tools.Log, "stream", "--style", "ndjson", "--predicate", `eventMessage CONTAINS "`+p.id+`"`)
	output, err := logger.StdoutPipe()
	if err != nil || logger.Start() != nil {
		return nil, func() {}
	}
	var reading sync.WaitGroup
	reading.Go(func() { p.readDenials(output, s.spec.Hooks.OnBlockedWrite) })
	return []string{strconv.Itoa(logger.Process.Pid)}, func() {
		_ = logger.Process.Kill()
		reading.Wait()
		_ = logger.Wait()
	}
}

// watchOver kills the processes if we die before dismissing it: macOS has no
// way to tie a process to its parent.
func watchOver(ids []string) (dismiss func()) {
	watcher := helper("/bin/sh", append([]string{"-c", `read never; kill -s KILL -- "$@"`, "sandline"}, ids...)...)
	lifeline, err := watcher.StdinPipe()
	if err != nil || watcher.Start() != nil {
		return func() {}
	}
	return func() {
		_ = watcher.Process.Kill()
		_ = watcher.Wait()
		lifeline.Close()
	}
}

// helper is a process of ours, apart from the terminal and the environment.
func helper(program string, args ...string) *exec.Cmd {
	process := exec.Command(program, args...)
	process.Dir, process.Env, process.SysProcAttr = "/", []string{}, &syscall.SysProcAttr{Setsid: true}
	return process
}

// Signal signals the command's process group.
func (s *Sandbox) Signal(signal syscall.Signal) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.signal(signal)
}

func (s *Sandbox) signal(signal syscall.Signal) error {
	if s.group == 0 {
		return os.ErrProcessDone
	}
	return syscall.Kill(-s.group, signal)
}

// Resize sets the size of the command's terminal.
func (s *Sandbox) Resize(size *pty.Winsize) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.terminal == nil {
		return errors.New("the command has no terminal")
	}
	return pty.Setsize(s.terminal, size)
}

// Wait blocks until the command has ended.
func (s *Sandbox) Wait() (syscall.WaitStatus, error) {
	s.mu.Lock()
	ended := s.ended
	s.mu.Unlock()
	if ended == nil {
		return 0, errors.New("no command was started")
	}
	<-ended
	return s.status, nil
}

// Close kills the command's process group, and waits for the command.
func (s *Sandbox) Close() {
	s.mu.Lock()
	s.closed = true
	_ = s.signal(syscall.SIGKILL) // it may have ended
	s.mu.Unlock()
	s.Proxy.Close()
	_, _ = s.Wait() // there may be nothing to wait for
}
