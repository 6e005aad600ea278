package report

import (
	"sandline/policy/internal/decision"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/reach"
	"sandline/policy/message"
)

// shown gives a row to each hidden path at which commands find fake data.
func (g gatherer) shown() []entry {
	return each(reach.Shown(g.Settings), func(show grant.Show) entry {
		row := g.setting(show.Source, g.pathName(show.Path), reach.Status(decision.Deny))
		row.Description = g.say(message.New("git.shown", message.Text("from", g.mask(g.pathName(show.From)))))
		return row
	})
}
