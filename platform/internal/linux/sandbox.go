//go:build linux

package linux

import (
	"context"
	"errors"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/link"
	"sandline/platform/internal/placeholder"
	"sandline/platform/internal/problem"
	"sandline/platform/plan"
)

// Sandbox is a running sandbox. Its methods are safe for concurrent use.
type Sandbox struct {
	// Proxy listens on the sandbox's loopback.
	Proxy net.Listener
	// Password, if set, must be asked of the proxy's clients.
	Password string
	// Notes tell of masks that could not be made as they should be.
	Notes []*problem.Problem

	guarded bool
	hooks   plan.Hooks
	claim   *placeholder.Claim
	bwrap   *process
	link    *link.Conn
	vetting vetting
	sockets *socketFiles
	relays  relays
	tables  *os.File // init's /proc/self/net
	// canMount is false where AppArmor withholds init's capabilities.
	canMount bool

	asking  sync.Mutex // init answers in order, so one question is open at a time
	answers chan link.Message
	changed chan struct{}
	started atomic.Bool
	closing atomic.Bool
	cleaned sync.Once

	ended  chan struct{} // closed once nothing runs, and the next two are set
	status syscall.WaitStatus
	err    error
}

var errEnded = errors.New("the sandbox has ended")

// stopError is init's reason for giving up.
type stopError struct{ error }

func (e stopError) Unwrap() error { return e.error }

func stopReason(m link.Message) stopError {
	if cause := m.Field(1); cause != "" {
		return stopError{problem.New(problem.Facts{Cause: cause, Path: m.Field(2), Detail: m.Field(3)})}
	}
	return stopError{errors.New(m.Field(0))}
}

func newSandbox(guarded bool, hooks plan.Hooks) *Sandbox {
	return &Sandbox{guarded: guarded, hooks: hooks, answers: make(chan link.Message, 1), changed: make(chan struct{}, 1), ended: make(chan struct{})}
}

// listen receives init's messages until the sandbox ends.
func (s *Sandbox) listen() {
	defer close(s.ended)
	defer s.finishVetting()
	defer s.link.Close()
	for {
		message, err := s.link.Receive()
		switch {
		case err != nil:
			s.link.Close() // if init is alive, this ends it
			if s.status, s.err = syscall.WaitStatus(syscall.SIGKILL), s.bwrap.death(); s.closing.Load() {
				s.err = nil
			}
			return
		case message.Kind == link.KindExited:
			s.status = syscall.WaitStatus(message.Number(0))
			return
		case message.Kind == link.KindStopped:
			s.status, s.err = syscall.WaitStatus(syscall.SIGKILL), stopReason(message)
			return
		default:
			s.hear(message)
		}
	}
}

// ask sends init a message and waits for the answer. Giving up would leave that
// answer to the next question, so a caller whose context ends must Close.
func (s *Sandbox) ask(ctx context.Context, question link.Message) (link.Message, error) {
	s.asking.Lock()
	defer s.asking.Unlock()
	return s.answer(ctx, s.link.Send(question))
}

func (s *Sandbox) answer(ctx context.Context, sendErr error) (link.Message, error) {
	if sendErr != nil && !hungUp(sendErr) {
		return link.Message{}, sendErr
	}
	select {
	case answer := <-s.answers:
		return answer, nil
	case <-ctx.Done():
		return link.Message{}, ctx.Err()
	case <-s.ended:
	}
	select {
	case answer := <-s.answers: // a brief command may be over already
		return answer, nil
	default:
	}
	if s.err != nil {
		return link.Message{}, s.err
	}
	return link.Message{}, errEnded
}

func hungUp(err error) bool {
	return errors.Is(err, unix.EPIPE) || errors.Is(err, unix.ECONNRESET) || errors.Is(err, net.ErrClosed)
}

// Signal signals the command's process group, if it is running.
func (s *Sandbox) Signal(signal syscall.Signal) error {
	if err := s.link.Send(link.Numbered(link.KindSignal, int(signal))); !hungUp(err) {
		return err
	}
	return nil
}

// Wait blocks until nothing runs in the sandbox any more.
func (s *Sandbox) Wait() (syscall.WaitStatus, error) {
	<-s.ended
	return s.status, s.err
}

// Close ends the sandbox, and removes its placeholders.
func (s *Sandbox) Close() {
	s.cleaned.Do(func() {
		if s.bwrap != nil {
			s.closing.Store(true)
			s.link.Close()
			// Init ends when the link does, unless bubblewrap is stuck before starting it.
			const patience = 2 * time.Second
			force := time.AfterFunc(patience, func() { _ = syscall.Kill(-s.bwrap.pid, syscall.SIGKILL) })
			<-s.ended
			force.Stop()
			s.dropUnclaimedAnswer()
			s.relays.close()
		}
		if s.Proxy != nil {
			s.Proxy.Close()
		}
		if s.sockets != nil {
			s.sockets.forget(s)
		}
		s.tables.Close()
		if s.claim != nil {
			s.claim.Release()
		}
	})
}

func (s *Sandbox) dropUnclaimedAnswer() {
	s.asking.Lock()
	defer s.asking.Unlock()
	select {
	case answer := <-s.answers:
		closeAll(answer.FDs)
	default:
	}
}
