package assist

import (
	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/ownfile"
	"sandline/policy/message"
)

// ownPage explains an entry of one of sandline's own files.
func ownPage(s *config.Settings, at cursor) (p Page, n *jsontree.Node) {
	own := ownfile.Of(s)
	for _, a := range own.Allowances() {
		if at.in(a.Source) {
			p.add(a.Effect)
			return p, a.Source.Node
		}
	}
	for _, show := range own.Shows {
		if at.in(show.Source) {
			p.add(message.New("own.shows", message.Code("from", s.Short(show.From)), message.Code("path", s.Short(show.Path))))
			return p, show.Source.Node
		}
	}
	return nil, nil
}
