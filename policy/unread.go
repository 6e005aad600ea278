package policy

import (
	"cmp"

	"sandline/policy/internal/config"
	"sandline/policy/internal/outside"
)

// Unread is something that could change an answer, and that sandline has not seen.
type Unread struct {
	// Location is the file, or the value that names what is missing. It is zero for a folder.
	Location Location
	Message  string
	// Value is what an entry of .sandline.json says to accept it, and Reason that entry's, if there is one.
	Value, Reason string
}

// Unread lists all of it. While there is any, no answer of the snapshot is an all-clear.
// It includes what Findings would need of the plugins that the folder offers.
func (s *Snapshot) Unread() []Unread {
	return s.unseen(outside.Unread(cmp.Or(s.settings.WithOwnPlugins(), s.settings)))
}

func (s *Snapshot) unseen(unread []config.Unread) (all []Unread) {
	for _, u := range unread {
		all = append(all, Unread{locate(u.At), s.printer().Text(u.Why), s.Mask(outside.UnreadValue(s.settings, u)), s.Mask(outside.WhyAccepted(s.settings, u))})
	}
	return all
}

// Unaccepted counts the sources that fail a strict answer.
func Unaccepted(unread []Unread) (count int) {
	for _, u := range unread {
		if u.Reason == "" {
			count++
		}
	}
	return count
}
