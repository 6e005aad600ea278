package check

import (
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/script"
	"sandline/policy/message"
)

// A helper is a command that runs outside the sandbox: a hook, a status line, an MCP server.
type helper struct {
	outside.Item
	script.Facts
	// command is the string that names it, and args the list beside that, if any.
	command, args config.Value
}

func helpersOf(s *config.Settings) []helper {
	return config.Derive(s, func(s *config.Settings) (all []helper) {
		places := script.Places{Project: s.Dir, Home: s.Home}
		for _, item := range outside.Declared(s) {
			for _, command := range []config.Value{item.Value, item.Value.At("command"), item.Value.At("headersHelper")} {
				if !command.Is(jsontree.String) || item.Kind == outside.Plugin {
					continue
				}
				h := helper{Item: item, command: command, args: item.Value.At("args")}
				if command.Name() == "command" && (item.Kind == outside.Server || h.args.Set()) {
					argv := []string{command.Str}
					for _, arg := range h.args.Items() {
						argv = append(argv, arg.Text())
					}
					h.Facts = script.OfArgv(argv, places)
				} else {
					h.Facts = script.OfShell(command.Str, places)
				}
				all = append(all, h)
			}
		}
		return all
	})
}

// title names the helper at the start of a sentence.
func (h helper) title() message.Message {
	switch h.Kind {
	case outside.Hook:
		return message.New("finding.this-hook", message.Text("event", shorten(h.Name)))
	case outside.Server:
		return message.New("finding.this-server", message.Code("name", h.Name))
	}
	return message.New("finding.this-helper", message.Text("key", h.Name))
}

// wordWith gives the argument that holds some text, or else the command.
func (h helper) wordWith(text string) config.Value {
	for _, arg := range h.args.Items() {
		if strings.Contains(arg.Text(), text) {
			return within(h.args, arg)
		}
	}
	return h.command
}

// reportHelper reports on one of a helper's strings, under a name that outlives edits to the others.
func (p *pass) reportHelper(h helper, at config.Value, says message.Message) *Finding {
	f := p.report(at, says)
	if f.Value = h.command.Str; h.Kind == outside.Server {
		f.Value = h.Name
	}
	return f
}
