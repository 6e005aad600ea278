package report

import (
	"slices"

	"sandline/policy/internal/history"
	"sandline/policy/message"
	"sandline/policy/record"
)

// Past is what happened in the project since some time.
type Past struct {
	*history.Report
	// Since and Until are times of the record. Time spells one for the reader.
	Since, Until string
	Time         func(string) string
}

// period is the page for a security officer. Its JSON form is a promise to users.
type period struct {
	Since      string         `json:"since"`
	Until      string         `json:"until"`
	Confined   int            `json:"confined"`
	Unconfined []plainSession `json:"unconfined"`
	// People are the "user@machine" of confined sessions, and Releases their releases of Claude Code.
	People   []string    `json:"people"`
	Releases []string    `json:"releases"`
	Never    []exposure  `json:"never"`
	Activity activity    `json:"activity"`
	Record   recordCheck `json:"record"`
	// NotRead is what could hide a session.
	NotRead []string `json:"notRead"`

	headline message.Message
	time     func(string) string
}

type plainSession struct {
	ID    string `json:"id"`
	Start string `json:"start"`
	End   string `json:"end"`
	Dir   string `json:"dir"`
	Calls int    `json:"calls"`
}

type exposure struct {
	Action    string   `json:"action"`
	Target    string   `json:"target"`
	Reachable string   `json:"reachable"`
	Reasons   []string `json:"reasons"`
	// Named counts the calls that named the target, and NamedUnconfined those that ran outside the sandbox.
	Named           int `json:"named"`
	NamedUnconfined int `json:"namedUnconfined"`
	// Latest is the last call of NamedUnconfined.
	Latest   string `json:"latest,omitempty"`
	LatestAt string `json:"latestAt,omitempty"`
}

type activity struct {
	Programs  int   `json:"programs"`
	Questions int   `json:"questions"`
	Approvals int   `json:"approvals"`
	Hosts     tally `json:"hosts"`
	Blocked   tally `json:"blocked"`
	Secrets   tally `json:"secrets"`
	LetOut    tally `json:"letOut"`
}

type tally struct {
	Count int      `json:"count"`
	Names []string `json:"names"`
}

type recordCheck struct {
	Head   string   `json:"head,omitempty"`
	Damage []string `json:"damage"`
}

func (g gatherer) period(past *Past) *period {
	if past == nil {
		return nil
	}
	p := &period{
		Since: past.Since, Until: past.Until, People: []string{}, Releases: []string{}, Activity: g.activity(&past.Activity),
		Record: g.checkRecord(), NotRead: each(past.Unread(g.Settings), g.say), headline: past.Headline(), time: past.Time,
		Unconfined: each(past.Unconfined(), func(s *history.Session) plainSession {
			return plainSession{g.mask(s.ID), s.Start, s.End, g.mask(g.fromHome(s.Dir)), s.Calls}
		}),
	}
	p.Never = each(past.Exposures, func(e *history.Exposure) exposure {
		answer := e.Answer
		if answer == history.No && len(p.Record.Damage) > 0 {
			answer = history.Unknown
		}
		return exposure{e.Verb, e.Target, string(answer), each(e.Reasons(), g.say), e.Named, e.NamedUnconfined, e.Latest, e.LatestAt}
	})
	add := func(list *[]string, text string) {
		if text != "" && !slices.Contains(*list, text) {
			*list = append(*list, text)
		}
	}
	for _, s := range past.Sessions {
		if s.Confined {
			p.Confined++
			add(&p.People, s.User+"@"+s.Machine)
			add(&p.Releases, s.Claude)
		}
	}
	return p
}

func (g gatherer) activity(a *history.Activity) activity {
	of := func(t *history.Tally) tally { return tally{t.Total(), each(t.Texts(), g.mask)} }
	return activity{a.Programs, a.Questions, a.Approvals, of(&a.Hosts), of(&a.Blocked), of(&a.Secrets), of(&a.LetOut)}
}

func (g gatherer) checkRecord() recordCheck {
	verdict, err := record.Verify(history.RecordFolder(g.Settings), "")
	if err != nil {
		verdict.Damage = append(verdict.Damage, message.Of(err))
	}
	return recordCheck{verdict.Head.Hash, each(verdict.Damage, g.say)}
}
