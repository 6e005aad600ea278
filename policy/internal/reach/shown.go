package reach

import (
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/ownfile"
	"sandline/policy/message"
)

// Shown lists the fake data that sandline's own sandbox puts in place of what it hides.
func Shown(s *config.Settings) []grant.Show {
	if len(ownfile.Of(s).Shows) == 0 {
		return nil
	}
	return CommandAccess(s, true).Files().Shows()
}

// shownAt tells of the fake data that a command would find at a question's target.
func shownAt(s *config.Settings, q Question) (sentences []message.Message) {
	target := q.Target
	if config.Within(target, "~") {
		target = s.Home + strings.TrimPrefix(target, "~")
	}
	target = config.Abs(s.Dir, target)
	for _, show := range Shown(s) {
		if q.Action == Read && (config.Within(target, show.Path) || config.Within(show.Path, target)) {
			sentences = append(sentences, message.New("reach.shown", message.Code("from", s.Short(show.From)), message.Code("path", s.Short(show.Path))))
		}
	}
	return sentences
}
