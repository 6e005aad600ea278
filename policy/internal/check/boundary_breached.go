package check

import (
	"slices"
	"strings"

	"sandline/policy/internal/assist"
	"sandline/policy/internal/config"
	"sandline/policy/internal/ownfile"
	"sandline/policy/internal/reach"
)

// boundaryBreached judges what Claude Code would really load: a dropped file protects nothing.
func boundaryBreached(p *pass) {
	for _, never := range ownfile.Of(p.actual).Nevers {
		question := reach.Question{Action: reach.Action(never.Verb), Target: never.Target}
		answer, err := reach.Ask(p.actual, question)
		if err != nil {
			p.report(never.Source, "Nothing holds this entry: %s.", shorten(err.Error()))
			continue
		}
		open := answer.Unprompted()
		if len(open) == 0 {
			continue
		}
		var ways []string
		for _, route := range open {
			ways = append(ways, route.Kind.Phrase())
		}
		first := open[0]
		f := p.report(never.Source, "The agent can %s %s with no prompt, by way of %s. Run `sandline reach %s %s` for every route.",
			question.Action.Verb(), quote(never.Target), listOf(slices.Compact(ways)), never.Verb, shorten(reach.Quote(never.Target)))
		f.Value = never.Target
		f.Witness = &Witness{first.Call.Tool, first.Call.Input, first.Call.Mode, string(first.Verdict.Decision), first.Verdict.Sandboxed}
		for _, route := range open[:min(len(open), maxRoutesShown)] {
			f.see(route.Source, sentence(route.Kind.Phrase())+" gets through because of this.")
		}
		f.offer(p.closeRoutes(question.Action, answer))
	}
}

const maxRoutesShown = 8

// closeRoutes denies the target to tools and commands, and shuts the ways around the sandbox.
func (p *pass) closeRoutes(action reach.Action, answer *reach.Answer) Fix {
	s := p.actual
	deny := assist.DenyHost(s, answer.Target)
	if action != reach.Connect {
		deny = assist.DenyPath(s, answer.Target, action == reach.Write)
	}
	file := s.Main(config.SettingsFile, config.Project)
	if deny.Change == nil || file == nil || s != p.Settings || s.OS == "windows" {
		return Fix{}
	}
	open := answer.Unprompted()
	takes := func(kind reach.Kind) bool {
		return slices.ContainsFunc(open, func(r reach.Route) bool { return r.Kind == kind })
	}
	title, grants := deny.Title, sandboxGrants(open)
	if takes(reach.NoSandbox) {
		title += ", and turn the sandbox on"
	} else if takes(reach.Retry) || len(grants) > 0 {
		title += ", and close the ways around that"
	}
	return Fix{Title: title, Safe: !takes(reach.NoSandbox) && len(grants) == 0, Change: func(d *config.Draft) {
		deny.Change(d)
		if _, off := s.Bool("sandbox.enabled"); takes(reach.NoSandbox) && off.Set() && off.File.Scope == config.Local {
			d.Replace(off, true)
		} else if takes(reach.NoSandbox) {
			d.Set(file, "sandbox.enabled", true)
		}
		if takes(reach.NoSandbox) || takes(reach.Retry) {
			d.Append(file, "permissions.ask", "Bash(dangerouslyDisableSandbox:true)")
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
