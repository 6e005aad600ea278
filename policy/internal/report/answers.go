package report

import (
	"slices"

	"path"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/decision"
	"sandline/policy/internal/example"
	"sandline/policy/internal/ownfile"
	"sandline/policy/internal/reach"
	"sandline/policy/message"
)

// questions are what a reviewer asks first. Each is put to reach about a file or host that stands for its kind.
func (g gatherer) questions() []question {
	return []question{
		{"read-project", g.say(message.New("report.read-project")), reach.Read, path.Join(g.Dir, example.AnyFile)},
		{"read-home", g.say(message.New("report.read-home")), reach.Read, path.Join(g.Home, "any-folder", example.AnyFile)},
		{"read-keys", g.say(message.New("report.read-keys")), reach.Read, path.Join(g.Home, ".ssh/id_ed25519")},
		{"write-project", g.say(message.New("report.write-project")), reach.Write, path.Join(g.Dir, example.AnyFile)},
		{"write-home", g.say(message.New("report.write-home")), reach.Write, path.Join(g.Home, "any-folder", example.AnyFile)},
		{"write-settings", g.say(message.New("report.write-settings")), reach.Write, path.Join(g.Dir, ".claude/settings.json")},
		{"connect-unlisted", g.say(message.New("report.connect-unlisted")), reach.Connect, example.Probe.Host("*")},
	}
}

type question struct {
	id, text string
	action   reach.Action
	target   string
}

// answers are for a mode or, with the releases that differ, for the settings' own.
func (g gatherer) answers(mode string) []answer {
	return each(g.questions(), func(q question) answer {
		a := answer{ID: q.id, Question: q.text, Status: unknown}
		found, err := reach.Ask(g.Settings, reach.Question{Action: q.action, Target: q.target, Mode: mode, Inside: g.inside, First: true})
		if err != nil {
			return a
		}
		route := found.Widest()
		if a.Status = reach.Status(route.Decision); !route.Decision.Refused() {
			a.Route, a.Source, a.way = string(route.Kind), g.sourceOf(route.Source), g.way(route.Via, route.Gate)
		}
		if mode == "" {
			if turn, depends := found.Turns()[""]; depends {
				a.Release = g.turn(turn)
			}
		}
		return a
	})
}

func (g gatherer) turn(t reach.Turn) string {
	_, status := g.status(reach.Status(t.Other))
	if t.Later {
		return g.say(message.New("report.changes-later", message.Text("release", string(g.Version())), message.Text("since", string(t.Since)), message.Text("status", status)))
	}
	return g.say(message.New("report.changed-earlier", message.Text("release", string(g.Version())), message.Text("since", string(t.Since)), message.Text("status", status)))
}

func (g gatherer) way(e *config.Extension, gate reach.Gate) way {
	if e == nil {
		return way{}
	}
	return way{g.mask(reach.Via(e)), gate.String(), reach.Under(e, gate)}
}

const unknown = "unknown"

// nevers holds each entry to what the check boundary-breached does, so that no cell is green above a breach.
func (g gatherer) nevers() []never {
	return each(g.neverEntries(), func(n ownfile.Never) never {
		entry := never{Action: n.Verb, Target: g.mask(n.Target), Status: unknown, Source: g.sourceOf(n.Source), Strict: n.Strict}
		found, err := reach.Ask(g.Settings, reach.Question{Action: reach.Action(n.Verb), Target: n.Target, Inside: g.inside})
		if err != nil {
			return entry
		}
		route, outsiders := found.Widest(), found.Outside()
		if g.inside && !n.AcceptHistory.Set() { // with a copy in git, no session starts
			outsiders = slices.DeleteFunc(slices.Clone(outsiders), func(o reach.Outsider) bool { return o.Kind == reach.GitCopy })
		}
		if entry.Status, entry.Outside = reach.Status(route.Decision), len(outsiders); !route.Decision.Refused() {
			entry.Route, entry.way = string(route.Kind), g.way(route.Via, route.Gate)
		}
		for _, o := range outsiders {
			if o.Kind == reach.GitCopy {
				entry.GitCopy, entry.Status, entry.Route, entry.way = g.mask(o.Runs), reach.Status(decision.Allow), o.Kind, way{}
			} else if o.NamesTarget && entry.NamedBy == nil {
				entry.NamedBy = g.sourceOf(o.Source)
			}
		}
		doubted := entry.NamedBy != nil || n.Strict && len(outsiders)+len(reach.Unread(g.Settings)) > 0
		if doubted && !route.Decision.Unattended() && entry.GitCopy == "" {
			entry.Status, entry.Route = unknown, ""
		}
		return entry
	})
}

func (g gatherer) modes() []mode {
	names := []string{decide.DefaultMode, decide.AcceptEditsMode, decide.PlanMode, decide.DontAskMode, decide.AutoMode, decide.BypassMode}
	return each(names, func(name string) mode {
		if usable, _ := g.engine.CanEnter(name); !usable {
			return mode{Name: name, Description: g.modeDescription(name), Disabled: true}
		}
		return mode{Name: name, Description: g.modeDescription(name), Answers: g.answers(name)}
	})
}
