package platform

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"sandline/platform/internal/darwin"
	"sandline/platform/internal/nested"
	"sandline/platform/internal/problem"
	"sandline/platform/plan"
)

func runInit() { darwin.Enter() }

func probe(ctx context.Context, _ plan.Plan) Support {
	tools := darwin.SystemTools()
	if err := darwin.SelfTest(ctx, tools); err != nil {
		return Support{Problems: []Problem{*seatbeltProblem(err)}}
	}
	return Support{Mode: ModeSeatbelt, Program: tools.SandboxExec}
}

func open(ctx context.Context, p plan.Plan) (backend, error) {
	tools := darwin.SystemTools()
	cache, cacheErr := os.UserCacheDir()
	version, versionErr := unix.Sysctl("kern.osversion")
	var err error
	if cmp.Or(cacheErr, versionErr) == nil {
		err = darwin.SelfTestOnce(ctx, tools, filepath.Join(cache, "sandline"), version)
	} else {
		err = darwin.SelfTest(ctx, tools)
	}
	if err != nil {
		return nil, seatbeltProblem(err)
	}
	denials, searchAgain := nested.Search(p.Nested, p.Hooks.OnNewSettings)
	p.DenyWrite = slices.Concat(p.DenyWrite, denials)
	box, err := darwin.Open(tools, p)
	return seatbelt{box, sync.OnceFunc(searchAgain)}, err
}

func seatbeltProblem(cause error) *Problem {
	return problem.New(problem.Facts{Cause: "seatbelt-self-test", Detail: cause.Error(), Advice: "leave-seatbelt"})
}

type seatbelt struct {
	box         *darwin.Sandbox
	searchAgain func() // for new nested names
}

func (seatbelt) mode() Mode { return ModeSeatbelt }

func (s seatbelt) proxy() Proxy {
	return Proxy{Listener: s.box.Proxy, Address: s.box.Proxy.Addr().String(), Password: s.box.Password}
}

func (seatbelt) listen(int) (net.Listener, error) { return nil, errors.ErrUnsupported }

func (seatbelt) dial(ctx context.Context, port int) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", "localhost:"+strconv.Itoa(port))
}

func (seatbelt) follow() error { return errors.ErrUnsupported }

func (seatbelt) ports() []int { return nil }

func (s seatbelt) start(c Command) (*os.File, error) {
	command := darwin.Command{Argv: c.Argv, Env: c.Env, Dir: c.Dir, Stdin: c.Stdin, Stdout: c.Stdout, Stderr: c.Stderr}
	if c.Terminal != nil {
		command.Terminal = windowSize(*c.Terminal)
	}
	return s.box.Start(command)
}

func windowSize(size Size) *pty.Winsize {
	return &pty.Winsize{Cols: uint16(size.Cols), Rows: uint16(size.Rows)}
}

func (s seatbelt) signal(signal syscall.Signal) error { return s.box.Signal(signal) }
func (s seatbelt) resize(size Size) error             { return s.box.Resize(windowSize(size)) }

func (s seatbelt) wait() (Exit, error) {
	status, err := s.box.Wait()
	s.searchAgain()
	if status.Signaled() {
		return Exit{Code: 128 + int(status.Signal()), Signal: status.Signal()}, err
	}
	return Exit{Code: status.ExitStatus()}, err
}

func (s seatbelt) close() error {
	s.box.Close()
	return nil
}
