package assist

import (
	"sandline/policy/internal/amend"
	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// Actions lists the ways to deny what stands at the offset.
func Actions(s *config.Settings, f *config.File, offset int) []amend.Change {
	at, found := spotAt(f, offset)
	if !found {
		return nil
	}
	switch r := at.rule(); {
	case r != nil && r.Kind != rule.Dead:
		return stricter(r)
	case at.serverName() != "" && at.key != "disabledMcpjsonServers" && at.key != "deniedMcpServers.serverName":
		return denyServer(s, at)
	case at.isTextItem() && at.key == "sandbox.network.allowedDomains" && at.Str != "*":
		if deny := amend.DenyHost(s, f, at.Str); deny.Edit != nil {
			title := message.New("action.deny-host-instead", message.Text("host", at.Str))
			return []amend.Change{{ID: "deny-host-instead", Title: title, Edit: func(d *config.Draft) { d.Remove(at.Value); deny.Edit(d) }}}
		}
	}
	return nil
}

// stricter moves a rule to each list that is stricter than its own.
func stricter(r *config.Rule) []amend.Change {
	move := func(to rule.Effect, title message.Message) amend.Change {
		return amend.Change{ID: to.String() + "-instead", Title: title, Edit: func(d *config.Draft) {
			d.Remove(r.Source)
			d.Append(r.Source.File, amend.ListOf(to), r.Text)
		}}
	}
	deny := move(rule.Deny, message.New("action.deny-instead", message.Text("rule", r.Text)))
	switch r.Effect {
	case rule.Allow:
		return []amend.Change{deny, move(rule.Ask, message.New("action.ask-instead", message.Text("rule", r.Text)))}
	case rule.Ask:
		return []amend.Change{deny}
	}
	return nil
}

func denyServer(s *config.Settings, at spot) []amend.Change {
	name, f := at.serverName(), at.File
	if f.Kind != config.SettingsFile {
		f = amend.SharedFile(s)
	}
	if f == nil {
		return nil
	}
	var changes []amend.Change
	add := func(id string, title message.Message, key, entry string) {
		if !s.Excludes(key, f).Applies() {
			changes = append(changes, amend.Change{ID: id, Title: title, Edit: func(d *config.Draft) { d.Append(f, key, entry) }})
		}
	}
	add("deny-server", message.New("action.deny-server", message.Text("name", name)), amend.ListOf(rule.Deny), example.ServerRule(name))
	add("ask-server", message.New("action.ask-server", message.Text("name", name)), amend.ListOf(rule.Ask), example.ServerRule(name))
	if at.File.Kind == config.SettingsFile || at.File.Scope != config.Managed {
		add("disable-server", message.New("action.disable-server", message.Text("name", name)), "disabledMcpjsonServers", name)
	}
	return changes
}
