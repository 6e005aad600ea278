//go:build linux

package linux

import (
	"context"
	"os"

	"sandline/platform/internal/link"
	"sandline/platform/plan"
)

// setUp tells init what to enforce, and waits until it is ready.
func (s *Sandbox) setUp(ctx context.Context, setup link.Setup) (link.Message, error) {
	err := s.link.Send(setup.Message())
	if err == nil && s.hooks.Follow != nil {
		err = s.link.Send(followOrder(s.hooks.Follow()))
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
		if err := s.link.Send(followOrder(s.hooks.Follow())); err != nil && !hungUp(err) {
			s.link.Close() // the denials would not hold, so init must end
		}
	}
}

func followOrder(followed plan.Followed) link.Message {
	order := link.Follow{Files: followed.Files, Folders: followed.Folders}
	for _, denial := range followed.DenyWrite {
		order.Denials = append(order.Denials, link.Denial(denial))
	}
	return order.Message()
}

// hear passes on a message from a running init.
func (s *Sandbox) hear(message link.Message) {
	switch message.Kind {
	case link.KindBlocked:
		if s.hooks.OnBlockedWrite != nil {
			s.hooks.OnBlockedWrite(plan.BlockedWrite{Path: message.Field(0), Tag: message.Field(1)})
		}
	case link.KindRefusedSave:
		s.reportSave(message)
	case link.KindInterrupted:
		if s.hooks.OnInterrupted != nil {
			s.hooks.OnInterrupted(message.Field(0))
		}
	case link.KindChanged:
		select {
		case s.changed <- struct{}{}:
		default: // one look will do for both changes
		}
	default:
		s.answers <- message
	}
}

func (s *Sandbox) reportSave(message link.Message) {
	for _, fd := range message.FDs {
		content := os.NewFile(uintptr(fd), "refused save")
		if s.hooks.OnRefusedSave != nil {
			s.hooks.OnRefusedSave(message.Field(0), content)
		}
		content.Close()
	}
}
