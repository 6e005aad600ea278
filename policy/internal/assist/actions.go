package assist

import (
	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
)

// Actions lists the ways to deny what stands at the offset.
func Actions(s *config.Settings, f *config.File, offset int) []Action {
	at, found := spotAt(f, offset)
	if !found {
		return nil
	}
	switch r := at.rule(); {
	case r != nil && r.Kind != rule.Dead:
		return stricter(r)
	case at.serverName() != "" && at.key != "disabledMcpjsonServers" && at.key != "deniedMcpServers.serverName":
		return denyServer(s, at)
	case at.isTextItem() && at.key == "sandbox.network.allowedDomains":
		if deny := denyHostIn(s, f, at.Str); deny.Change != nil && at.Str != "*" {
			return []Action{{deny.Title + " instead", func(d *config.Draft) { d.Remove(at.Value); deny.Change(d) }}}
		}
	}
	return nil
}

// stricter moves a rule to each list that is stricter than its own.
func stricter(r *config.Rule) []Action {
	move := func(verb string, to rule.Effect) Action {
		return Action{verb + " " + plain(r.Text) + " instead", func(d *config.Draft) {
			d.Remove(r.Source)
			d.Append(r.Source.File, listOf(to), r.Text)
		}}
	}
	switch r.Effect {
	case rule.Allow:
		return []Action{move("Deny", rule.Deny), move("Ask before", rule.Ask)}
	case rule.Ask:
		return []Action{move("Deny", rule.Deny)}
	}
	return nil
}

func denyServer(s *config.Settings, at spot) []Action {
	name, f := at.serverName(), at.File
	if f.Kind != config.SettingsFile {
		f = sharedFile(s)
	}
	if f == nil {
		return nil
	}
	var actions []Action
	add := func(title, key, entry string) {
		if !s.Excludes(key, f).Applies() {
			actions = append(actions, Action{title, func(d *config.Draft) { d.Append(f, key, entry) }})
		}
	}
	server := "MCP server " + plain(name)
	add("Deny the tools of "+server, listOf(rule.Deny), serverRule(name))
	add("Ask before each tool of "+server, listOf(rule.Ask), serverRule(name))
	if at.File.Kind == config.SettingsFile || at.File.Scope != config.Managed {
		add("Keep "+server+" from starting", "disabledMcpjsonServers", name)
	}
	return actions
}
