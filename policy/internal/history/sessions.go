package history

import (
	"slices"

	"sandline/policy/internal/transcript"
	"sandline/policy/record"
)

// A Session is one run of "sandline claude", or else all of a conversation that no such run held.
type Session struct {
	// ID is the record's name for a confined session, and the conversation's for any other.
	ID       string
	Confined bool
	// End is empty while it runs. For a session that was cut off it is the time of the last entry.
	Start, End    string
	Dir           string
	Conversations []string
	Calls         int

	// The rest is known only of a confined session.
	CutOff                          bool
	User, Machine, Claude, Sandline string

	// held are the "never" targets that were in force from its start to its end.
	held    []record.Target
	outside []record.Entry
}

// A stint is a time for which a confined session held a conversation.
type stint struct {
	session *Session
	// to is empty if it lasts until the session's end.
	from, to string
}

func (s stint) holds(time string) bool {
	return s.from <= time && (s.to == "" || time <= s.to) && (s.session.End == "" || time <= s.session.End)
}

// sessionOf finds where a row of a transcript was written. Whatever the record does not show to have
// been confined counts as not confined.
func (p *replay) sessionOf(conversation, dir, time string) *Session {
	for _, s := range p.stints[conversation] {
		if s.holds(time) {
			return s.session
		}
	}
	s := p.plain[conversation]
	if s == nil {
		s = &Session{ID: conversation, Start: time, Dir: dir, Conversations: []string{conversation}}
		p.plain[conversation], p.Sessions = s, append(p.Sessions, s)
	}
	s.Start, s.End = min(s.Start, time), max(s.End, time)
	return s
}

func (p *replay) noteReply(conversation, dir, time string) { p.sessionOf(conversation, dir, time) }

// letOut reports whether the call is a command that a person let out of the sandbox.
func (s *Session) letOut(call *transcript.Call) bool {
	return slices.ContainsFunc(s.outside, func(start record.Entry) bool {
		if start.ID != "" {
			return start.ID == call.ID
		}
		// The record masks and cuts a command, so the times decide. Of calls that overlap, each counts as let out.
		return call.Tool == "Bash" && call.Time <= start.Time && (call.End == "" || start.Time <= call.End)
	})
}

// Count gives the number of sessions that pass a test.
func (r *Report) Count(test func(*Session) bool) (count int) {
	for _, s := range r.Sessions {
		if test(s) {
			count++
		}
	}
	return count
}

// Unconfined lists the sessions that were not confined, newest first.
func (r *Report) Unconfined() []*Session {
	plain := slices.DeleteFunc(slices.Clone(r.Sessions), func(s *Session) bool { return s.Confined })
	slices.Reverse(plain)
	return plain
}
