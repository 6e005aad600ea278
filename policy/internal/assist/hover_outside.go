package assist

import (
	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/outside"
	"sandline/policy/message"
)

// outsidePage explains a server's name, or the command of a hook or helper, in any source.
func outsidePage(s *config.Settings, at cursor) (Page, *jsontree.Node) {
	for _, server := range s.Repaired().WrittenServers() {
		if at.onKeyOf(server.Value) {
			return serverPage(s, server), server.Value.Key
		}
	}
	for _, command := range outside.Commands(s) {
		if at.in(command.Line) && command.Kind != outside.Server {
			return commandPage(s, command), command.Line.Node
		}
	}
	return nil, nil
}

func commandPage(s *config.Settings, command outside.Command) (p Page) {
	what := message.New("hoversource.helper")
	if command.Hook != nil && command.Matcher != "" {
		what = message.New("hoversource.hook-matching", message.Code("event", command.Name), message.Code("matcher", command.Matcher))
	} else if command.Hook != nil {
		what = message.New("hoversource.hook", message.Code("event", command.Name))
	}
	p.add(what, originNote(command.Origin))
	p.list(message.Each(command.Scripts(s), func(script *config.File) message.Message {
		if script.Status == config.Absent {
			return message.New("hoversource.script-missing", message.Part("file", whole(s.Short(script.Path))))
		}
		return message.New("hoversource.script", message.Part("file", whole(s.Short(script.Path))))
	})...)
	return p
}

func originNote(origin config.Origin) message.Message {
	switch {
	case origin.Extension != nil:
		return message.New("hoversource.once-used", message.Code("name", origin.Extension.Name))
	case origin.Plugin != nil:
		return message.New("hoversource.with-plugin", message.Code("name", origin.Plugin.Name))
	}
	return message.Message{}
}

func serverPage(s *config.Settings, server *config.Server) (p Page) {
	if server.Value.Get("command") == nil {
		p.add(message.New("hover.remote-server", message.Code("name", server.Name), message.Part("place", place(s, server.Value))))
	} else {
		p.add(message.New("hover.local-server", message.Code("name", server.Name), message.Part("place", place(s, server.Value))))
	}
	start := originNote(server.Origin)
	switch {
	case server.OffBy.Set():
		start = message.New("hover.server-off", message.Part("place", place(s, server.OffBy)))
	case server.Approval.Is(jsontree.Bool):
		start = message.New("hover.servers-approved", message.Part("place", place(s, server.Approval)))
	case server.Approval.Set():
		start = message.New("hover.server-approved", message.Part("place", place(s, server.Approval)))
	case server.NeedsApproval:
		start = message.New("hover.server-unapproved")
	}
	p.add(start, message.New("hover.server-rule", message.Code("rule", server.Tools())))
	return p
}

// scriptAt gives the start of the script that the command at the cursor runs.
func scriptAt(s *config.Settings, at cursor) config.Value {
	for _, command := range outside.Commands(s) {
		for _, script := range command.Scripts(s) {
			if (at.in(command.Line) || at.in(command.Args)) && script.Status != config.Absent {
				return config.Value{File: script, Node: &jsontree.Node{}}
			}
		}
	}
	return config.Value{}
}
