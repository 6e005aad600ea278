package check

import (
	"slices"
	"strings"

	"sandline/policy/internal/amend"
	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/ownfile"
	"sandline/policy/internal/program"
	"sandline/policy/internal/reach"
	"sandline/policy/message"
)

func boundaryBreached() Check {
	return Check{ID: "boundary-breached", Level: Error, Summary: message.New("finding.boundary-breached"), run: (*pass).boundaryBreached}
}

// boundaryBreached judges what Claude Code would really load: a dropped file protects nothing.
func (p *pass) boundaryBreached() {
	for _, never := range ownfile.Of(p.actual).Nevers {
		question := reach.Question{Action: reach.Action(never.Verb), Target: never.Target}
		answer, err := reach.Ask(p.actual, question)
		if err != nil {
			p.report(never.Source, message.New("finding.never-unreadable", message.Part("cause", message.Of(err))))
			continue
		}
		open := answer.Unprompted()
		if len(open) == 0 {
			continue
		}
		kinds := slices.CompactFunc(slices.Clone(open), func(a, b reach.Route) bool { return a.Kind == b.Kind })
		ways := message.Each(kinds, func(r reach.Route) message.Message { return r.Kind.Message() })
		first := open[0]
		f := p.report(never.Source, message.Join(breach(question, ways),
			message.New("finding.run-reach", message.Text("verb", never.Verb), message.Text("target", shorten(program.Quote(never.Target))))))
		f.Value = never.Target
		f.Witness = &Witness{first.Call.Tool, first.Call.Input, first.Call.Mode, string(first.Verdict.Decision), first.Verdict.Sandboxed}
		for _, route := range open[:min(len(open), maxRoutesShown)] {
			f.see(route.Source, message.New("finding.see-route", message.Part("way", route.Kind.Message())))
		}
		f.offer(p.closeRoutes(question.Action, answer))
	}
}

const maxRoutesShown = 8

func breach(q reach.Question, ways []message.Message) message.Message {
	switch q.Action {
	case reach.Read:
		return message.New("finding.can-read", message.Code("target", q.Target), message.ShortList("ways", ways))
	case reach.Write:
		return message.New("finding.can-write", message.Code("target", q.Target), message.ShortList("ways", ways))
	}
	return message.New("finding.can-connect", message.Code("target", q.Target), message.ShortList("ways", ways))
}

// closeRoutes denies the target to tools and commands, and shuts the ways around the sandbox.
func (p *pass) closeRoutes(action reach.Action, answer *reach.Answer) Fix {
	s := p.actual
	deny := amend.DenyHost(s, nil, answer.Target)
	if action != reach.Connect {
		deny = amend.DenyPath(s, amend.PathDenial{Target: answer.Target, WritesOnly: action == reach.Write})
	}
	file := s.Main(config.SettingsFile, config.Project)
	if deny.Edit == nil || file == nil || s != p.Settings || s.OS == "windows" {
		return Fix{}
	}
	open := answer.Unprompted()
	takes := func(kind reach.Kind) bool {
		return slices.ContainsFunc(open, func(r reach.Route) bool { return r.Kind == kind })
	}
	title, grants := deny.Title, sandboxGrants(open)
	if takes(reach.NoSandbox) {
		title = message.New("findingfix.and-sandbox", message.Part("change", title))
	} else if takes(reach.Retry) || len(grants) > 0 {
		title = message.New("findingfix.and-close", message.Part("change", title))
	}
	return Fix{ID: "close-routes", Title: title, Safe: !takes(reach.NoSandbox) && len(grants) == 0, Change: func(d *config.Draft) {
		deny.Edit(d)
		if off := s.Effective().Sandbox.Enabled.By; takes(reach.NoSandbox) && off.Set() && off.File.Scope == config.Local {
			d.Replace(off, true)
		} else if takes(reach.NoSandbox) {
			d.Set(file, p.sandbox.Enabled.Key, true)
		}
		if takes(reach.NoSandbox) || takes(reach.Retry) {
			d.Append(file, "permissions.ask", example.RetryRule)
		}
		for _, grant := range grants {
			d.Remove(grant)
		}
	}}
}

// sandboxGrants lists the values behind the routes that a new denial would not beat.
func sandboxGrants(routes []reach.Route) []config.Value {
	var grants []config.Value
	consider := func(v config.Value) {
		if !v.Set() || v.File.Scope == config.Managed || slices.Contains(grants, v) {
			return
		}
		key := dotted(v)
		if strings.HasSuffix(key, "ProxyPort") || slices.Contains([]string{"sandbox.excludedCommands", "sandbox.filesystem.allowRead", "sandbox.filesystem.disabled"}, key) {
			grants = append(grants, v)
		}
	}
	for _, route := range routes {
		consider(route.Source)
		for _, reason := range route.Verdict.Because {
			consider(reason.Source)
		}
	}
	return grants
}
