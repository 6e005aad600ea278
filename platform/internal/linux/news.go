//go:build linux

package linux

import (
	"context"
	"errors"
	"os"

	"sandline/platform/internal/link"
	"sandline/platform/plan"
)

// setUp tells init what to enforce, and waits until it is ready.
func (s *Sandbox) setUp(ctx context.Context, setup link.Setup) (link.Message, error) {
	err := s.link.Send(setup.Message())
	if err == nil && s.hooks.Follow != nil {
		err = s.link.Send(link.Follow(s.hooks.Follow()).Message())
		go s.follow()
	}
	return s.answer(ctx, err)
}

// follow asks for further denials after each change that init reports.
func (s *Sandbox) follow() {
	for {
		select {
		case <-s.ended:
			return
		case <-s.changed:
		}
		if err := s.link.Send(link.Follow(s.hooks.Follow()).Message()); err != nil && !hungUp(err) {
			s.link.Close() // the denials would not hold, so init must end
		}
	}
}

// Follow asks for further rules now, and returns once init has them.
func (s *Sandbox) Follow() error {
	if s.hooks.Follow == nil {
		return nil
	}
	if err := s.link.Send(link.Follow(s.hooks.Follow()).Message()); err != nil {
		return err
	}
	_, err := s.ask(context.Background(), link.Message{Kind: link.KindBarrier})
	return err
}

// takeReady keeps what KindReady tells, and returns its last descriptor.
func (s *Sandbox) takeReady(ready link.Message) (int, error) {
	if len(ready.FDs) != 2 {
		closeAll(ready.FDs)
		return -1, errors.New("init's first message is malformed")
	}
	s.canMount, s.tables = ready.Field(0) == "true", os.NewFile(uintptr(ready.FDs[0]), "network tables")
	return ready.FDs[1], nil
}

// hear passes on a message from a running init.
func (s *Sandbox) hear(message link.Message) {
	switch message.Kind {
	case link.KindBlocked:
		if s.hooks.OnBlockedWrite != nil {
			s.hooks.OnBlockedWrite(plan.BlockedWrite{Path: message.Field(0), Tag: message.Field(1), Folder: message.Field(2) == "true"})
		}
	case link.KindRefusedSave:
		s.answerGuard(s.reportSave(message))
	case link.KindInterrupted:
		if s.hooks.OnInterrupted != nil {
			s.hooks.OnInterrupted(message.Field(0))
		}
	case link.KindLeftRunning:
		if s.hooks.OnLeftRunning != nil {
			s.hooks.OnLeftRunning(message.Fields)
		}
	case link.KindListening, link.KindConnecting:
		s.answerGuard(int(s.whoListens(message)))
	case link.KindRefusedSocket:
		if s.hooks.OnRefusedSocket != nil {
			s.hooks.OnRefusedSocket(message.Field(0))
		}
	case link.KindClosedPort:
		s.answerGuard(s.relayFor(message))
	case link.KindReview, link.KindWithdrawn, link.KindHiddenInGit, link.KindNewSettings:
		s.hearVet(message)
	case link.KindChanged:
		select {
		case s.changed <- struct{}{}:
		default: // one look will do for both changes
		}
	default:
		s.answers <- message
	}
}

func (s *Sandbox) reportSave(message link.Message) (saved int) {
	for _, fd := range message.FDs {
		content := os.NewFile(uintptr(fd), "refused save")
		if s.hooks.OnRefusedSave != nil && s.hooks.OnRefusedSave(message.Field(0), content) {
			saved = 1
		}
		content.Close()
	}
	return saved
}

func (s *Sandbox) answerGuard(answer int) {
	_ = s.link.Send(link.Numbered(link.KindAnswer, answer)) // listen notices an init that is gone
}
