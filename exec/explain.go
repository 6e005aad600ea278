package exec

import (
	"sandline/exec/event"
	"sandline/platform"
	"sandline/platform/plan"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// describe names a rule, with its file as the user would type it.
func (s *Session) describe(source boundary.Source) message.Message {
	file, in := source.File, s.options.Settings
	if file == "" {
		return source.Rule
	}
	file = message.ShortPath(file, in.Dir, in.Home)
	return message.New("run.rule-at", message.Part("rule", source.Rule), message.Text("file", file), message.Number("line", source.Line))
}

// decided adds the decision to an event, and the setting behind it.
func decided(e event.Event, access boundary.Access) event.Event {
	e.Decision = access.Decision
	if at := access.Source; at.File != "" {
		e.Rule, e.File, e.Line = at.Rule.String(), at.File, at.Line
	}
	return e
}

// withRemedy follows the reason for a block with the way round it: a command to paste if a grant would
// end the block and earn no warning. The boundary's own advice is for blocks that no grant can end.
func (s *Session) withRemedy(e event.Event, access boundary.Access, reason message.Message) (event.Event, message.Message) {
	e = decided(e, access)
	if access.Grant != "" && s.options.Adviser != nil && !e.Harmless {
		e.Allow = access.Grant
		action, target := e.Block()
		e.Allow, e.Remedy = s.options.Adviser.RemedyFor(s.settings.current().Settings(), action, target, access.For)
	}
	switch {
	case e.Remedy != "":
		reason = message.New("run.with-command", message.Part("reason", reason), message.Text("command", e.Remedy))
	case !access.Remedy.IsZero() && !e.Harmless:
		reason = message.New("run.with-advice", message.Part("reason", reason), message.Part("advice", access.Remedy))
	}
	return e, reason
}

// block reports that the program was stopped at something.
func (r *running) block(e event.Event, explanation message.Message) {
	e.Blocked, e.Text, e.Harmless = true, explanation, e.Harmless || r.program.isChore()
	r.emit(e)
}

// RefuseWrite reports a write that its caller has stopped ahead of the sandbox, and gives the explanation.
func (s *Session) RefuseWrite(source, file string, access boundary.Access) message.Message {
	e, why := s.withRemedy(event.Event{Kind: event.Write, Source: source, Path: file, Blocked: true}, access, s.describe(access.Source))
	e.Text = message.New("run.blocked-write", message.Text("path", file), message.Part("why", why))
	s.Emit(e)
	return e.Text
}

func (l *launch) explainWrite(blocked plan.BlockedWrite) {
	access := l.judgeWrite(blocked.Path)
	e := event.Event{Kind: event.Write, Path: blocked.Path, Folder: blocked.Folder, Harmless: isHarmless(blocked.Path, l.settings.realHome())}
	if access.Decision != boundary.Allow {
		e, why := l.withRemedy(e, access, l.describe(access.Source))
		l.block(e, message.New("run.blocked-write", message.Text("path", blocked.Path), message.Part("why", why)))
		return
	}
	// The path is open itself, but moving it would uncover what a rule protects.
	access, why := boundary.Access{Decision: boundary.Deny, Source: l.boundary.SourceOf(blocked.Tag)}, message.New("run.not-writable-at-start")
	if blocked.Tag == eventsTag {
		why = message.New("run.holds-events")
	} else if !access.Source.Rule.IsZero() {
		why = message.New("run.leads-to-denied", message.Part("rule", l.describe(access.Source)))
	}
	l.block(decided(e, access), message.New("run.blocked-change", message.Text("path", blocked.Path), message.Part("why", why)))
}

// greeting says which protection a shell has.
func (l *launch) greeting() message.Message {
	protection := message.New("run.by-guard")
	switch {
	case l.boundary.Plan().NoFileLimits:
		protection = message.New("run.no-file-limits")
	case l.box.Mode() == platform.ModeMounts:
		protection = message.New("run.by-mounts")
	case l.box.Mode() == platform.ModeSeatbelt:
		protection = message.New("run.by-seatbelt")
	}
	return message.New("run.greeting", message.Text("dir", l.options.Settings.Dir), message.Part("protection", protection))
}
