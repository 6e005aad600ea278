package history

import (
	"slices"
	"strings"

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
	held     []record.Target
	commands []command
	letOut   bool
}

// A command is one that a confined session started, for the call with that id if it is known.
type command struct {
	id, time string
	outside  bool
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
	return p.plainSession(conversation, dir, time)
}

func (p *replay) plainSession(conversation, dir, time string) *Session {
	s := p.plain[conversation]
	if s == nil {
		s = &Session{ID: conversation, Start: time, Dir: dir, Conversations: []string{conversation}}
		p.plain[conversation], p.Sessions = s, append(p.Sessions, s)
	}
	s.Start, s.End = min(s.Start, time), max(s.End, time)
	return s
}

func (p *replay) noteReply(conversation, dir, time string) { p.sessionOf(conversation, dir, time) }

// place finds the session that made a call, and whether the call stayed in its sandbox. A command that
// ran, but that the confined session did not start, comes from a second Claude Code on the same conversation.
func (p *replay) place(call *transcript.Call) (s *Session, confined bool) {
	if s = p.sessionOf(call.Conversation, call.Dir, call.Time); !s.Confined || call.Tool != "Bash" {
		return s, s.Confined
	}
	if started, found := s.commandOf(call); found || !call.Outcome.Ran() {
		return s, !started.outside
	}
	return p.plainSession(call.Conversation, call.Dir, call.Time), false
}

// commandOf goes by the times where the record has no id. Of calls that overlap, one that was let out counts for all.
func (s *Session) commandOf(call *transcript.Call) (started command, found bool) {
	first, _ := slices.BinarySearchFunc(s.commands, call.Time, func(c command, time string) int { return strings.Compare(c.time, time) })
	for _, c := range s.commands[first:] {
		if c.id != "" && c.id == call.ID {
			return c, true
		}
		if c.id == "" && (call.End == "" || c.time <= call.End) && !started.outside {
			started, found = c, true
		}
	}
	return started, found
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
