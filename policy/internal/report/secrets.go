package report

import (
	"sandline/policy/internal/decision"
	"sandline/policy/internal/reach"
	"sandline/policy/message"
)

// secretVariables gives the rows for what sandline's own sandbox does to variables with no setting.
func (g gatherer) secretVariables() []entry {
	if !g.inside {
		return nil
	}
	withheld := entry{Description: g.say(message.New("secrets.report-withheld")), Status: reach.Status(decision.Deny)}
	visible := entry{Description: g.say(message.New("secrets.report-visible")), Status: reach.Status(decision.Allow)}
	for _, v := range g.access().UserVariables() {
		if v.Visible {
			visible.Subjects = append(visible.Subjects, v.Name)
		} else if !g.RepoOnly {
			withheld.Subjects = append(withheld.Subjects, v.Name)
		}
	}
	if visible.Subjects == nil {
		return []entry{withheld}
	}
	return []entry{withheld, visible}
}

// secretLimits says what commands can do with secrets that they cannot see.
func (g gatherer) secretLimits() (limits []string) {
	if !g.inside {
		return nil
	}
	for _, s := range g.access().Usable() {
		if !g.RepoOnly {
			limits = append(limits, g.say(reach.Sentence(reach.DescribeUse(s))))
		}
	}
	return append(limits, g.say(message.New("secrets.report-unknown")), g.say(message.New("secrets.redaction-limit")))
}
