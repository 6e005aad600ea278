package exec

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"

	"sandline/exec/event"
	"sandline/exec/internal/proxy"
	"sandline/platform"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// sharedLoopback is the localhost of all the programs that Claude Code starts, so that a command
// can reach a server that an earlier one left running.
type sharedLoopback struct {
	// Loopback is nil where the machine allows none. Each sandbox then has its own, and is among apart.
	*platform.Loopback
	apart sync.Map // *launch
	ports *ports
	tasks sync.WaitGroup
}

// ShareLoopback makes the loopback of the programs that Claude Code starts, and publishes the
// session's ports from it. Call it before any of them runs. Unless there are ports, it returns at once.
func (s *Session) ShareLoopback() error {
	s.shared = sync.OnceValue(s.newSharedLoopback)
	if len(s.options.Publish) == 0 {
		go s.shared()
		return nil
	}
	if s.options.Settings.OS != "linux" {
		return nil
	}
	return s.shared().ports.publishAll(s.options.Publish)
}

func (s *Session) newSharedLoopback() *sharedLoopback {
	// Connections to this machine's allowed ports cannot be traced to one program.
	commands := &running{Session: s, source: event.FromCommand, wanted: s.settings.wanted}
	commands.gate = &gate{running: commands}
	shared, p := &sharedLoopback{}, s.settings.current().Plan()
	p.Linux.NoGuard = s.noGuard()
	var err error
	if shared.Loopback, err = platform.NewLoopback(s.stopped, p); err != nil && !errors.Is(err, errors.ErrUnsupported) && s.stopped.Err() == nil {
		s.Note(message.New("run.loopback-not-shared", message.Text("cause", firstLine(err))))
	}
	shared.ports = newPorts(s.stopped, shared, commands, &proxy.Server{Permit: commands.gate.permit, PermitLocal: commands.gate.permitLocal}, &shared.tasks)
	if shared.Loopback != nil {
		shared.ports.network = shared.Loopback
	}
	return shared
}

// close must follow the session's stop.
func (l *sharedLoopback) close() {
	l.tasks.Wait()
	if l.Loopback != nil {
		l.Close()
	}
}

// Dial tries each of the sandboxes that are apart.
func (l *sharedLoopback) Dial(ctx context.Context, port int) (conn net.Conn, err error) {
	err = net.ErrClosed
	for other := range l.apart.Range {
		// One that forwards this port outwards would send the connection back here.
		if _, outward := other.(*launch).ports.state(port); !outward {
			if conn, err = other.(*launch).box.Dial(ctx, port); err == nil {
				break
			}
		}
	}
	return conn, err
}

// loopbackToJoin is nil for a program that must have a loopback of its own. Whatever can connect to a
// hook or server might use its hosts, and a port that leads out is open to all who share it.
func (l *launch) loopbackToJoin() *sharedLoopback {
	if !l.program.isChild() || l.shared == nil {
		return nil
	}
	if started := l.program.Role.Process.Started; len(started.Names) > 0 {
		common := l.common()
		own, _ := l.boundary.Hosts()
		usual, _ := common.Hosts()
		if !slices.Equal(l.boundary.LoopbackPorts, common.LoopbackPorts) || started.Kind != boundary.Command && !slices.Equal(own, usual) {
			return nil
		}
	}
	return l.shared()
}

// common is the boundary of any command, under the settings that the program started with.
func (l *launch) common() *boundary.Sandbox {
	box, err := l.boundary.Settings().Sandbox(l.settings.wanted)
	if err != nil {
		return l.began.Sandbox
	}
	return box
}
