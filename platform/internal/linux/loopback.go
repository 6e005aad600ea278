//go:build linux

package linux

import (
	"context"
	"errors"
	"os"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/link"
	"sandline/platform/plan"
)

// Loopback is a network namespace that sandboxes join. Bubblewrap cannot join one, nor can a Go
// program enter the user namespace that owns it, so each bubblewrap is started by nsenter.
type Loopback struct {
	// Holder is an init that runs no command. It makes the sockets for Listen and Dial.
	Holder *Sandbox

	user, network *os.File
	sockets       socketFiles
}

// NewLoopback makes a loopback, and tries a sandbox on it.
func NewLoopback(ctx context.Context, given plan.Plan) (*Loopback, error) {
	trial, err := Prepare(plan.Plan{Writable: given.Writable, Linux: plan.Linux{Bwrap: given.Linux.Bwrap, HostProc: given.Linux.HostProc}})
	if err != nil {
		return nil, err
	}
	l := &Loopback{Holder: newSandbox(false, plan.Hooks{})}
	if err = l.hold(ctx, trial.bwrap); err == nil {
		trial.Loopback = l
		_, err = trial.Try(ctx)
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

func (l *Loopback) hold(ctx context.Context, bwrap bubblewrap) error {
	// With no --dev, bubblewrap makes one user namespace, in which the user keeps their own id.
	if err := l.Holder.launch(bwrap.command(), append(namespaceArguments(), "--unshare-net", "--ro-bind", "/", "/")); err != nil {
		return err
	}
	ready, err := l.Holder.ask(ctx, link.Message{Kind: link.KindHold})
	if err != nil {
		return err
	}
	network, err := l.Holder.takeReady(ready)
	if err != nil {
		return err
	}
	l.network = os.NewFile(uintptr(network), "network namespace")
	user, err := unix.IoctlRetInt(network, unix.NS_GET_USERNS)
	if err != nil {
		return os.NewSyscallError("finding the loopback's user namespace", err)
	}
	l.user = os.NewFile(uintptr(user), "user namespace")
	return nil
}

// Close lets no further sandbox join. Those that have joined keep the loopback.
func (l *Loopback) Close() {
	l.Holder.Close()
	l.user.Close()
	l.network.Close()
}

// launch starts a sandbox's bubblewrap on the shared loopback, or else with one of its own.
func (p *Prepared) launch(s *Sandbox, arguments []string) error {
	l := p.Loopback
	if l == nil {
		s.sockets = new(socketFiles)
		return s.launch(p.bwrap.command(), append(arguments, "--unshare-net"))
	}
	nsenter, found := findProgram("nsenter", p.writable)
	if !found {
		return errors.New("nsenter is not installed, or only where sandboxed commands can write")
	}
	inherited := func(index int) string { return "/proc/self/fd/" + strconv.Itoa(argumentsFD+1+index) }
	enter := []string{nsenter.path, "--user=" + inherited(0), "--net=" + inherited(1), "--preserve-credentials", "--"}
	s.sockets = &l.sockets
	return s.launch(slices.Concat(enter, p.bwrap.command()), arguments, l.user, l.network)
}
