package history

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/message"
	"sandline/policy/record"
)

// An Exposure says whether any session could have reached the target of a "never" entry.
type Exposure struct {
	Verb, Target string
	Answer       Answer
	// Each session counts once, under the first of these that holds for it: it was not confined; the
	// entry was not in force throughout; git's copy was accepted; a command was let out; it was kept away.
	Unconfined, NotInForce, GitCopy, LetOut, Kept int
	// Tried are those of Kept in which a program tried to read the target, and could not.
	Tried int
	// Named counts the calls that named it, and NamedUnconfined those of them that ran outside the sandbox.
	Named, NamedUnconfined int
	// Latest is the last of those that ran outside, as a tool and what it was given, and LatestAt its time.
	Latest, LatestAt string
}

// Answer is "yes", "no", or "unknown" where the sources could not be read whole.
type Answer string

// The answers.
const (
	Yes     Answer = "yes"
	No      Answer = "no"
	Unknown Answer = "unknown"
)

// Whole reports whether nothing was left unread that could hide a session.
func (r *Report) Whole() bool {
	return len(r.Damage)+len(r.Unreadable)+r.Skipped() == 0 && !r.outlastsTranscripts()
}

// outlastsTranscripts reports whether the period goes back to when only the record is left, so that
// each session from then would seem to have been confined.
func (r *Report) outlastsTranscripts() bool {
	if r.Since != "" {
		return r.Since < r.KeptSince
	}
	return slices.ContainsFunc(r.Sessions, func(s *Session) bool { return s.Confined && s.Start < r.KeptSince })
}

func (p *replay) judgeExposures() {
	for _, n := range p.nevers {
		e := n.exposure
		for _, s := range p.Sessions {
			e.add(s, slices.IndexFunc(s.held, n.isHeldBy))
		}
		switch {
		case e.Kept < len(p.Sessions):
			e.Answer = Yes
		case p.Whole():
			e.Answer = No
		default:
			e.Answer = Unknown
		}
		p.Exposures = append(p.Exposures, e)
	}
}

func (n never) isHeldBy(t record.Target) bool {
	if n.Verb == "connect" {
		return t.Verb == n.Verb && t.Name == n.Host.String()
	}
	return (t.Verb == n.Verb || t.Verb == "read") && config.Within(n.Paths[0].Pattern(), t.Name)
}

// add counts a session, in whose held targets this one has the given place, or -1.
func (e *Exposure) add(s *Session, held int) {
	switch {
	case !s.Confined:
		e.Unconfined++
	case held < 0:
		e.NotInForce++
	case s.held[held].GitCopy != "" && e.Verb == "read":
		e.GitCopy++
	case s.letOut:
		e.LetOut++
	default:
		if e.Kept++; s.held[held].Found == record.Hidden {
			e.Tried++
		}
	}
}

// Reasons has a sentence for each kind of session.
func (e *Exposure) Reasons() (reasons []message.Message) {
	for _, reason := range []struct {
		count int
		says  message.Message
	}{
		{e.Unconfined, message.New("sessions.why-unconfined", message.Number("count", e.Unconfined))},
		{e.NotInForce, message.New("sessions.why-not-in-force", message.Number("count", e.NotInForce))},
		{e.GitCopy, message.New("sessions.why-git-copy", message.Number("count", e.GitCopy))},
		{e.LetOut, message.New("sessions.why-let-out", message.Number("count", e.LetOut))},
		{e.Tried, message.New("sessions.why-tried", message.Number("count", e.Tried))},
		{e.Kept - e.Tried, message.New("sessions.why-denied", message.Number("count", e.Kept-e.Tried))},
	} {
		if reason.count > 0 {
			reasons = append(reasons, reason.says)
		}
	}
	return reasons
}
