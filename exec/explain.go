package exec

import (
	"slices"
	"strings"

	"sandline/platform"
	"sandline/policy"
	"sandline/policy/message"
)

// describe names a rule, with its file as the user would type it.
func (s *settings) describe(source policy.Source) message.Message {
	file := source.Location.File
	if file == "" {
		return message.Verbatim(source.Rule)
	}
	if rest, found := strings.CutPrefix(file, s.input.Dir+"/"); found {
		file = rest
	} else if rest, found := strings.CutPrefix(file, s.input.Home+"/"); found {
		file = "~/" + rest
	}
	return message.New("run.rule-at", message.Text("rule", source.Rule), message.Text("file", file), message.Number("line", source.Location.Line))
}

// withRemedy follows the reason for a block with the way round it: a command to
// paste if a grant would end the block, or else the policy's advice.
func withRemedy(reason message.Message, event Event, advice string) message.Message {
	switch {
	case event.Allow != "":
		return message.New("run.with-command", message.Part("reason", reason), message.Text("command", event.Command))
	case advice != "" && !event.Harmless:
		return message.New("run.with-advice", message.Part("reason", reason), message.Text("advice", advice))
	}
	return reason
}

// remedy narrows the grant that would end a block to one that earns no warning.
// Where there is none it gives no advice either, since that would name the same grant.
func (s *settings) remedy(event Event, access policy.Access) (_ Event, advice string) {
	if event.Allow == "" {
		return event, access.Remedy
	}
	request, command := s.current().Remedy(event.Block())
	event.Allow, event.Command = request.Target, command
	return event, ""
}

// Block gives what was stopped, as [policy.Snapshot.Unblock] takes it. It has a meaning where Allow is set.
func (e Event) Block() policy.Block {
	if e.Kind == "network" {
		return policy.Block{Action: "connect", Target: e.Allow}
	}
	return policy.Block{Action: e.Kind, Target: e.Path}
}

func (l *launch) explainWrite(blocked platform.BlockedWrite) {
	access := l.judgeWrite(blocked.Path)
	event := Event{Kind: "write", Path: policy.Mask(blocked.Path), Harmless: isHarmless(blocked.Path, l.settings.realHome())}
	if access.Decision != "allow" {
		event, advice := l.settings.remedy(event.under(access), access)
		l.report.block(event, message.New("run.blocked-write", message.Text("path", blocked.Path),
			message.Part("why", withRemedy(l.settings.describe(access.Source), event, advice))))
		return
	}
	// The path is open itself, but moving it would uncover what a rule protects.
	access, why := policy.Access{Decision: "deny"}, message.New("run.not-writable-at-start")
	if blocked.Tag == eventsTag {
		why = message.New("run.holds-events")
	}
	for _, denial := range slices.Concat(l.boundary.WriteDenied, l.boundary.ReadDenied) {
		if denial.Source.String() == blocked.Tag {
			access.Source, why = denial.Source, message.New("run.leads-to-denied", message.Part("rule", l.settings.describe(denial.Source)))
		}
	}
	l.report.block(event.under(access), message.New("run.blocked-change", message.Text("path", blocked.Path), message.Part("why", why)))
}

// greeting says which protection a shell has.
func (l *launch) greeting() message.Message {
	protection := message.New("run.by-guard")
	switch {
	case l.boundary.NoFileLimits:
		protection = message.New("run.no-file-limits")
	case l.box.Mode() == platform.ModeMounts:
		protection = message.New("run.by-mounts")
	case l.box.Mode() == platform.ModeSeatbelt:
		protection = message.New("run.by-seatbelt")
	}
	return message.New("run.greeting", message.Text("dir", l.options.Settings.Dir), message.Part("protection", protection))
}
