//go:build linux

package pidone

import (
	"fmt"
	"strconv"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/guard"
	"sandline/platform/internal/link"
	"sandline/platform/plan"
)

func (s *supervisor) guard(options guard.Options) {
	options.Layout, options.OnFolder = s.keeper.Layout, s.keeper.Made
	options.OnBlocked = func(write plan.BlockedWrite) {
		s.tell(link.KindBlocked, write.Path, write.Tag, strconv.FormatBool(write.Folder))
	}
	options.OnRefusedSave = s.reportSave
	options.Tracer, options.Vet = s.tracer, s.vet
	err := s.enterAsGuard()
	if err == nil {
		err = guard.Serve(options)
	}
	if err != nil {
		s.stop(fmt.Errorf("the guard failed: %w", err))
	}
}

func (s *supervisor) enterAsGuard() error { return s.mounts.enter(1 << unix.CAP_SYS_PTRACE) }

func (s *supervisor) newTracer() *guard.Tracer {
	tell := func(program string) { s.tell(link.KindInterrupted, program) }
	return &guard.Tracer{Enter: s.enterAsGuard, Interruptions: &guard.Interruptions{OnLost: tell}}
}

func (s *supervisor) reportSave(path string, fd int) (saved bool) {
	return s.askHost(link.Message{Kind: link.KindRefusedSave, Fields: []string{path}}, fd) == 1
}
