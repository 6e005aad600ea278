//go:build linux

package pidone

import (
	"fmt"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/guard"
	"sandline/platform/internal/link"
)

func (s *supervisor) guard(options guard.Options) {
	options.Layout, options.OnFolder = s.keeper.Layout, s.keeper.Made
	options.OnBlocked = func(path, tag string) { s.tell(link.KindBlocked, path, tag) }
	options.OnRefusedSave = s.reportSave
	options.OnInterrupted = s.reportInterruption
	s.interruptions.told = map[string]bool{}
	err := s.mounts.enter(1 << unix.CAP_SYS_PTRACE)
	if err == nil {
		err = guard.Serve(options)
	}
	if err != nil {
		s.stop(fmt.Errorf("the guard failed: %w", err))
	}
}

func (s *supervisor) reportSave(path string, fd int) {
	_ = s.host.Send(link.Message{Kind: link.KindRefusedSave, Fields: []string{path}, FDs: []int{fd}}) // as in tell
}

// interruptions keeps track of the calls that a signal ended before the guard received them.
type interruptions struct {
	unexplained atomic.Bool // nobody has called since the last one
	told        map[string]bool
}

// maxInterrupted bounds how many programs the host hears of.
const maxInterrupted = 100

func (s *supervisor) reportInterruption(program guard.Program) {
	i := &s.interruptions
	i.unexplained.Store(program.Name == "")
	if program.Name != "" && !program.Restarts && !i.told[program.Name] && len(i.told) < maxInterrupted {
		i.told[program.Name] = true
		s.tell(link.KindInterrupted, program.Name)
	}
}
