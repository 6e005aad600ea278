package history

import (
	"path"
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/redact"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
	"sandline/policy/internal/transcript"
)

// An escape is a command that ran outside the sandbox.
type escape struct {
	command string
	// retry is set if the model asked to leave. Otherwise the command was excluded, or the sandbox off.
	retry   bool
	outcome transcript.Outcome
}

func isRetry(call *transcript.Call) bool {
	return call.Input[decide.RetryParameter] == true || call.Input[decide.RetryParameter] == "true"
}

func (p *replay) noteEscape(call *transcript.Call) {
	switch {
	case !rule.IsShell(call.Tool) || call.Outcome == transcript.Refused || call.Outcome == transcript.Denied:
	case call.Sandboxed != nil && *call.Sandboxed:
	case call.Sandboxed != nil || isRetry(call):
		// What the model took out of the sandbox with nobody asked matters most.
		rank := slices.Index([]bool{isRetry(call) && call.Outcome != transcript.Approved, isRetry(call), true}, true)
		p.escapes.add(escape{label(p.today, subjectOf(call)), isRetry(call), call.Outcome}, rank, call)
	default:
		p.Unplaced++
	}
}

// A never is an entry of .sandline.json, ready to be matched.
type never struct {
	grant.Never
	host rule.Domain
	// resolved has each of Paths with its links followed.
	resolved []grant.Entry
	exposure *Exposure
}

func neversOf(s *config.Settings) []never {
	var nevers []never
	for _, entry := range grant.For(s, grant.Profile{Subject: grant.Command}).Nevers() {
		n := never{Never: entry, exposure: &Exposure{Verb: entry.Verb, Target: entry.Target}}
		if entry.Host.Name != "" {
			n.host = rule.ParseDomain(entry.Host.Name)
		} else if len(entry.Paths) == 0 {
			continue
		} else if own := entry.Source.File; own.Scope != config.User && path.Dir(own.Path) != s.Dir {
			n.exposure.Target = s.Short(entry.Paths[0].Pattern()) // as written, it would seem to count from here
		}
		for _, e := range entry.Paths {
			n.resolved = append(n.resolved, grant.Entry{Path: s.Disk.Resolve(e.Path), Glob: e.Glob})
		}
		n.exposure.Target = redact.Mask(s, n.exposure.Target)
		nevers = append(nevers, n)
	}
	return nevers
}

// A touch is a call that names a target of a never entry.
type touch struct {
	verb, target  string
	tool, subject string
	outcome       transcript.Outcome
	confined      bool
}

func (p *replay) noteTouches(call *transcript.Call, commands []shell.Command, confined bool) {
	byVerb := map[string][]mention{}
	for _, n := range p.nevers {
		mentions, listed := byVerb[n.Verb]
		if !listed {
			mentions = mentionsIn(p.today, call, commands, n.Verb)
			byVerb[n.Verb] = mentions
		}
		if i := slices.IndexFunc(mentions, n.isNamedBy); i >= 0 {
			p.noteTouch(n, call, mentions[i].text, confined)
		}
	}
}

func (p *replay) noteTouch(n never, call *transcript.Call, subject string, confined bool) {
	if n.exposure.Named++; !confined && call.Outcome != transcript.Refused && call.Outcome != transcript.Denied {
		if n.exposure.NamedUnconfined++; call.Time >= n.exposure.LatestAt {
			n.exposure.Latest, n.exposure.LatestAt = label(p.today, call.Tool+" "+subject), call.Time
		}
	}
	rank := slices.Index([]bool{call.Outcome.Ran() && !confined, call.Outcome.Ran(), call.Outcome == transcript.Unknown, true}, true)
	p.touches.add(touch{n.Verb, n.exposure.Target, call.Tool, label(p.today, subject), call.Outcome, confined}, rank, call)
}
