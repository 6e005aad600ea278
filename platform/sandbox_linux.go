package platform

import (
	"context"
	"errors"
	"net"
	"os"
	"slices"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/layout"
	"sandline/platform/internal/link"
	"sandline/platform/internal/linux"
	"sandline/platform/internal/pidone"
	"sandline/platform/internal/problem"
)

func runInit() {
	if pidone.Is() {
		pidone.Main()
	}
}

func probe(ctx context.Context, spec Spec) Support {
	var support Support
	plan, err := linux.Prepare(linuxConfig(spec))
	if err == nil {
		support.Program = plan.Program()
		err = plan.Try(ctx)
	}
	if err != nil {
		found, ok := errors.AsType[*Problem](exported(err))
		if !ok {
			found = &Problem{ID: "sandbox-failed", Message: err.Error()}
		}
		support.Problems = []Problem{*found}
		return support
	}
	if support.Mode = modeOf(plan); plan.NoGuard != nil {
		support.Problems = []Problem{exportedProblem(plan.NoGuard)}
	}
	return support
}

func open(ctx context.Context, spec Spec) (backend, error) {
	plan, err := linux.Prepare(linuxConfig(spec))
	if err != nil {
		return nil, exported(err)
	}
	spec.note(plan.Notes)
	sandbox, err := plan.Open(ctx)
	if err != nil {
		return nil, exported(err)
	}
	spec.note(sandbox.Notes)
	return &linuxBackend{sandbox: sandbox, chosen: modeOf(plan)}, nil
}

func modeOf(plan *linux.Plan) Mode {
	if plan.NoGuard != nil {
		return ModeMounts
	}
	return ModeGuard
}

func (spec Spec) note(notes []*problem.Problem) {
	for _, note := range notes {
		if spec.LinuxRun.OnNote != nil {
			spec.LinuxRun.OnNote(exportedProblem(note))
		} else if spec.OnNote != nil {
			spec.OnNote(note.Message)
		}
	}
}

func exported(err error) error {
	if found, ok := errors.AsType[*problem.Problem](err); ok {
		return new(exportedProblem(found))
	}
	return err
}

func linuxConfig(spec Spec) linux.Config {
	config := linux.Config{
		Rules: slices.Concat(
			layoutRules(layout.Protected, spec.DenyWrite),
			layoutRules(layout.Hidden, spec.DenyRead),
			layoutRules(layout.Reopened, spec.AllowRead)),
		NoFileLimits:   spec.NoFileLimits,
		AllUnixSockets: spec.AllUnixSockets,
		UserNamespaces: spec.Linux.NestedUserNamespaces,
		HostProc:       spec.Linux.HostProc,
		NoGuard:        spec.Linux.NoGuard,
		Bwrap:          spec.Linux.Bwrap,
		OnRefusedSave:  spec.LinuxRun.OnRefusedSave,
		Listed:         spec.LinuxRun.Listed,
		OnInterrupted:  spec.LinuxRun.OnInterrupted,
	}
	for _, standIn := range spec.LinuxRun.StandIns {
		config.StandIns = append(config.StandIns, linux.StandIn(standIn))
	}
	if spec.LinuxRun.Divert {
		self, _ := os.Executable() // without it bubblewrap fails, and says why
		config.StandIns = append(config.StandIns, linux.StandIn{Path: link.DivertedProgram, Source: self})
	}
	if follow := spec.LinuxRun.Follow; follow != nil {
		config.Follow = func() link.Follow { return followOrder(follow()) }
	}
	for _, path := range spec.Writable {
		config.Rules = append(config.Rules, layout.Rule{Kind: layout.Writable, Path: path})
	}
	if spec.OnBlockedWrite != nil {
		config.OnBlocked = func(path, tag string) { spec.OnBlockedWrite(BlockedWrite{Path: path, Tag: tag}) }
	}
	return config
}

func followOrder(followed Followed) link.Follow {
	order := link.Follow{Files: followed.Files, Folders: followed.Folders}
	for _, denial := range followed.DenyWrite {
		order.Denials = append(order.Denials, link.Denial(denial))
	}
	return order
}

func layoutRules(kind layout.Kind, given []PathRule) (rules []layout.Rule) {
	for _, rule := range given {
		rules = append(rules, layout.Rule{Kind: kind, Path: rule.Path, Glob: rule.Glob, Tag: rule.Tag, NoPlaceholder: rule.NoPlaceholder})
	}
	return rules
}

type linuxBackend struct {
	sandbox  *linux.Sandbox
	chosen   Mode
	terminal atomic.Pointer[os.File]
}

func (b *linuxBackend) mode() Mode { return b.chosen }

func (b *linuxBackend) proxy() Proxy {
	return Proxy{Listener: b.sandbox.Proxy, Address: b.sandbox.Proxy.Addr().String()}
}

func (b *linuxBackend) listen(port int) (net.Listener, error) { return b.sandbox.Listen(port) }

func (b *linuxBackend) dial(ctx context.Context, port int) (net.Conn, error) {
	return b.sandbox.Dial(ctx, port)
}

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
		return Exit{Code: 128 + int(status.Signal()), Signal: status.Signal()}, exported(err)
	}
	return Exit{Code: status.ExitStatus()}, err
}

func (b *linuxBackend) close() error {
	b.sandbox.Close()
	return nil
}
