package check

import (
	"slices"
	"strings"

	"sandline/policy/internal/amend"
	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/reach"
	"sandline/policy/message"
)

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
	// A hook's yes, and some references, get past what this would add.
	if slices.ContainsFunc(open, func(r reach.Route) bool { return r.Approver != nil || r.Kind == reach.Reference && r.Via == nil }) {
		return Fix{}
	}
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
		if !v.Set() || v.File.Scope == config.Managed || !v.File.Editable() || slices.Contains(grants, v) {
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
