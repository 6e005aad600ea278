package platform

import (
	"context"
	"errors"
	"net"
	"os"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/link"
	"sandline/platform/internal/linux"
	"sandline/platform/internal/pidone"
	"sandline/platform/plan"
	"sandline/policy/message"
)

func runInit() {
	if pidone.Is() {
		pidone.Main()
	}
}

func probe(ctx context.Context, p plan.Plan) Support {
	var support Support
	prepared, err := linux.Prepare(p)
	if err == nil {
		support.Program = prepared.Program()
		support.Problems, err = prepared.Try(ctx)
	}
	if err != nil {
		found, ok := errors.AsType[*Problem](err)
		if !ok {
			found = &Problem{ID: "sandbox-failed", Message: message.Of(err)}
		}
		support.Problems = []Problem{*found}
		return support
	}
	support.Mode = modeOf(prepared)
	return support
}

func open(ctx context.Context, p plan.Plan) (backend, error) { return openOn(ctx, p, nil) }

func openOn(ctx context.Context, p plan.Plan, loopback *linux.Loopback) (backend, error) {
	prepared, err := linux.Prepare(p)
	if err != nil {
		return nil, err
	}
	prepared.Loopback = loopback
	note(p.Hooks, prepared.Notes)
	sandbox, err := prepared.Open(ctx)
	if err != nil {
		return nil, err
	}
	note(p.Hooks, sandbox.Notes)
	return &linuxBackend{sandbox: sandbox, chosen: modeOf(prepared)}, nil
}

func modeOf(prepared *linux.Prepared) Mode {
	if prepared.NoGuard != nil {
		return ModeMounts
	}
	return ModeGuard
}

func note(hooks plan.Hooks, notes []*Problem) {
	for _, note := range notes {
		if hooks.OnNote != nil {
			hooks.OnNote(note.Message)
		}
	}
}

type linuxBackend struct {
	sandbox  *linux.Sandbox
	chosen   Mode
	terminal atomic.Pointer[os.File]
}

func (b *linuxBackend) mode() Mode { return b.chosen }

func (b *linuxBackend) proxy() Proxy {
	return Proxy{Listener: b.sandbox.Proxy, Address: b.sandbox.Proxy.Addr().String(), Password: b.sandbox.Password}
}

func (b *linuxBackend) listen(port int) (net.Listener, error) { return b.sandbox.Listen(port) }

func (b *linuxBackend) dial(ctx context.Context, port int) (net.Conn, error) {
	return b.sandbox.Dial(ctx, port)
}

func (b *linuxBackend) follow() error { return b.sandbox.Follow() }

func (b *linuxBackend) ports() []int { return b.sandbox.Ports() }

func (b *linuxBackend) start(command Command) (*os.File, error) {
	start := link.Start{Dir: command.Dir, Argv: command.Argv, Env: command.Env, Divert: command.Divert}
	if size := command.Terminal; size != nil {
		start.Terminal, start.Cols, start.Rows = true, size.Cols, size.Rows
	}
	terminal, err := b.sandbox.Start(start, [3]*os.File{command.Stdin, command.Stdout, command.Stderr})
	b.terminal.CompareAndSwap(nil, terminal)
	return terminal, err
}

func (b *linuxBackend) signal(signal syscall.Signal) error { return b.sandbox.Signal(signal) }

func (b *linuxBackend) resize(size Size) error {
	raw, err := b.terminal.Load().SyscallConn()
	if err != nil {
		return errors.New("the command has no terminal")
	}
	controlErr := raw.Control(func(fd uintptr) {
		err = unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(size.Cols), Row: uint16(size.Rows)})
	})
	return errors.Join(controlErr, err)
}

func (b *linuxBackend) wait() (Exit, error) {
	status, err := b.sandbox.Wait()
	if status.Signaled() {
		return Exit{Code: 128 + int(status.Signal()), Signal: status.Signal()}, err
	}
	return Exit{Code: status.ExitStatus()}, err
}

func (b *linuxBackend) close() error {
	b.sandbox.Close()
	return nil
}
