package diff

import (
	"sandline/policy/internal/ownfile"
	"sandline/policy/message"
)

// ownGrants are what sandline's own files let through, the fake data that they show, and the hook
// that requires sandline.
func (s side) ownGrants() []item {
	var items []item
	own := ownfile.Of(s.Settings)
	for _, a := range own.Allowances() {
		items = append(items, listed(a.Subject, a.Subject, a.Source,
			meaning{Widened, message.New("own.grant-added")}, meaning{Narrowed, message.New("own.grant-removed")}))
	}
	for _, show := range own.Shows {
		subject := s.Short(show.From) + " -> " + s.Short(show.Path)
		items = append(items, listed("show "+subject, subject, show.Source,
			meaning{Changed, message.New("own.show-added")}, meaning{Changed, message.New("own.show-removed")}))
	}
	for _, h := range s.Hooks() {
		if h.RequiresSandline() {
			items = append(items, listed("require "+h.Value.File.Path, "sandline init --require", h.Value,
				meaning{Narrowed, message.New("own.require-added")}, meaning{Widened, message.New("own.require-removed")}))
		}
	}
	return items
}
