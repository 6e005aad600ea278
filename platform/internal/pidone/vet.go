//go:build linux

package pidone

import (
	"sandline/platform/internal/link"
	"sandline/platform/plan"
)

// vetHost is the guard's way to the host for what it vets.
type vetHost struct{ *supervisor }

func (h vetHost) Review(id int, review plan.Review) {
	_ = h.host.Send(link.Review{ID: id, Review: review}.Message()) // as in tell
}

func (h vetHost) Withdraw(id int)         { _ = h.host.Send(link.Numbered(link.KindWithdrawn, id)) }
func (h vetHost) HiddenInGit(path string) { h.tell(link.KindHiddenInGit, path) }
func (h vetHost) NewSettings(path string) { h.tell(link.KindNewSettings, path) }

// tidy completes or takes back what git has left unfinished. Nothing may run any more.
func (s *supervisor) tidy() {
	if s.command > 0 {
		s.vet.Finish()
		s.keeper.Finish()
	}
}
