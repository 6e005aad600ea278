//go:build linux

package linux

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/link"
	"sandline/platform/internal/placeholder"
)

// Sandbox is a running sandbox. Its methods are safe for concurrent use.
type Sandbox struct {
	// Proxy listens on the sandbox's loopback.
	Proxy net.Listener

	guarded       bool
	onBlocked     func(path, tag string)
	onRefusedSave func(path string, content io.Reader)
	claim         *placeholder.Claim
	bwrap         *process
	link          *link.Conn

	asking  sync.Mutex // init answers in order, so one question is open at a time
	answers chan link.Message
	started atomic.Bool
	closing atomic.Bool
	cleaned sync.Once

	ended  chan struct{} // closed once nothing runs, and the next two are set
	status syscall.WaitStatus
	err    error
}

var errEnded = errors.New("the sandbox has ended")

// stopError is init's reason for giving up.
type stopError string

func (e stopError) Error() string { return string(e) }

func newSandbox(guarded bool, onBlocked func(path, tag string)) *Sandbox {
	return &Sandbox{guarded: guarded, onBlocked: onBlocked, answers: make(chan link.Message, 1), ended: make(chan struct{})}
}

// listen takes in what init says, until its last word.
func (s *Sandbox) listen() {
	defer close(s.ended)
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
			s.status, s.err = syscall.WaitStatus(syscall.SIGKILL), stopError(message.Field(0))
			return
		case message.Kind == link.KindRefusedSave:
			s.reportSave(message)
		case message.Kind != link.KindBlocked:
			s.answers <- message
		case s.onBlocked != nil:
			s.onBlocked(message.Field(0), message.Field(1))
		}
	}
}

func (s *Sandbox) reportSave(message link.Message) {
	for _, fd := range message.FDs {
		content := os.NewFile(uintptr(fd), "refused save")
		if s.onRefusedSave != nil {
			s.onRefusedSave(message.Field(0), content)
		}
		content.Close()
	}
}

// ask sends init a message and waits for the answer. Giving up would leave that
// answer to the next question, so a caller whose context ends must Close.
func (s *Sandbox) ask(ctx context.Context, question link.Message) (link.Message, error) {
	s.asking.Lock()
	defer s.asking.Unlock()
	err := s.link.Send(question)
	if err != nil && !hungUp(err) {
		return link.Message{}, err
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
			force := time.AfterFunc(patience, func() { _ = syscall.Kill(-s.bwrap.Process.Pid, syscall.SIGKILL) })
			<-s.ended
			force.Stop()
			s.dropUnclaimedAnswer()
		}
		if s.Proxy != nil {
			s.Proxy.Close()
		}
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
