package exec

import (
	"context"
	"strings"
	"sync"
	"time"

	"sandline/exec/internal/proxy"
	"sandline/policy/message"
)

// The values of Event.Source and HostQuestion.Source that name no hook, server or helper.
const (
	claudeItself  = "claude"
	claudeCommand = "command"
)

func (s *claudeSession) note(m message.Message) {
	s.reporting.Lock()
	defer s.reporting.Unlock()
	if s.options.OnNote != nil {
		s.options.OnNote(message.Escape(s.printer.Text(m)))
	}
}

// report passes on an event of any of the session's sandboxes, once for each source.
func (s *claudeSession) report(source string, event Event) {
	event.Source = source
	if source == claudeItself && event.Blocked && s.isHousekeeping(event) {
		event.Harmless, event.Allow, event.Command = true, "", ""
	}
	timeless := event
	timeless.Time = time.Time{}
	s.reporting.Lock()
	defer s.reporting.Unlock()
	if s.options.OnEvent != nil && s.reported.add(timeless) {
		s.options.OnEvent(event)
	}
}

// isHousekeeping tells whether Claude Code was stopped at something that nobody need hear of: what
// it does unasked and does well without, or a save that is kept for consent.
func (s *claudeSession) isHousekeeping(event Event) bool {
	if event.Kind == "network" {
		return isBackgroundHost(event.Host)
	}
	if _, held := s.held.Load(event.Path); held || s.plan.IsHousekeeping(event.Path) {
		return true
	}
	name, inHome := strings.CutPrefix(event.Path, realPath(s.options.Settings.Home)+"/")
	for pattern := range strings.FieldsSeq(housekeepingInHome) {
		if inHome && (covers(pattern, name) || strings.HasPrefix(pattern, name+"/")) { // or a missing folder on the way
			return true
		}
	}
	return false
}

// housekeepingInHome are its installer's records, its caches, and its link handler. It also adds the
// local settings to git's global ignore file.
const housekeepingInHome = ".local/state/claude .local/share/claude .cache/claude* Library/Caches/claude* " +
	".local/share/applications .config/git/ignore"

// isBackgroundHost picks the hosts of Claude Code's telemetry and updates, which are not worth a question.
func isBackgroundHost(host string) bool {
	for domain := range strings.FieldsSeq("datadoghq.com sentry.io statsig.anthropic.com downloads.claude.ai") {
		if host == domain || strings.HasSuffix(host, "."+domain) {
			return true
		}
	}
	return false
}

// sharedAnswers makes an answer last for the session, although each command has a sandbox of its own.
type sharedAnswers struct {
	asking sync.Mutex
	given  map[string]HostAnswer
}

func (s *claudeSession) askHost(ctx context.Context, source string, q HostQuestion) HostAnswer {
	a := &s.answers
	a.asking.Lock()
	defer a.asking.Unlock()
	entry := entryFor(proxy.Target{Host: q.Host, Port: q.Port})
	if answer, known := a.given[entry]; known {
		return answer
	}
	if ctx.Err() != nil {
		return NoAnswer
	}
	q.Source = source
	answer := s.options.AskHost(ctx, q)
	if a.given == nil {
		a.given = map[string]HostAnswer{}
	}
	switch {
	case answer == AllowForRun || answer == AllowAlways:
		a.given[entry] = AllowForRun
	case answer == Deny && ctx.Err() == nil:
		a.given[entry] = Deny
	}
	return answer
}
