package check

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/schema"
	"sandline/policy/internal/shell"
	"sandline/policy/message"
)

// strayFiles reports hooks, rules and servers in a file, or a shape, that Claude Code never reads.
func (p *pass) strayFiles() {
	for _, file := range p.Present(config.StrayFile) {
		if p.isReadOtherwise(file) {
			continue
		}
		if events := eventsIn(file); p.lacksHookOf(events) {
			p.reportStray(events, message.New("misread.stray-hooks"), "hooks")
		} else if rules := file.Value("permissions"); p.lacksDenialOf(rules) {
			p.reportStray(rules, message.New("misread.stray-rules"), "permissions")
		} else if servers := file.Value("mcpServers"); p.lacksServerOf(servers) {
			// Such a file is also given to --mcp-config on purpose.
			p.report(servers, message.New("misread.stray-servers")).as(Info).Value = p.Short(file.Path)
		}
	}
	for _, file := range p.Present(config.StateFile) {
		if events := file.Value("hooks"); p.lacksHookOf(events) {
			p.report(events, message.New("misread.hooks-in-state"))
		}
	}
	for _, file := range p.Present(config.PluginHooksFile) {
		if events := eventsIn(file); events.Set() && events.Parent == nil && len(file.Tree.Problems) == 0 {
			p.report(events, message.New("misread.bare-plugin-hooks")).offer(editing(file, Fix{ID: "wrap", Title: message.New("misread.wrap-hooks"), Change: func(d *config.Draft) {
				d.Splice(file, events.Start, events.Start, `{"hooks": `)
				d.Splice(file, events.End, events.End, "}")
			}})).Value = p.Short(file.Path)
		}
	}
}

func (p *pass) reportStray(lost config.Value, says message.Message, key string) {
	f := p.report(lost, says)
	f.Value = p.Short(lost.File.Path)
	// A plugin's hooks belong in its hooks/hooks.json, and a shape that settings refuse would cost all of them.
	settings, report := p.settingsNear(lost.File), schema.Validate(jsontree.Wrap(key, lost.Node), schema.User)
	if !takesKeys(settings) || strings.Contains(lost.File.Text, "CLAUDE_PLUGIN_ROOT") || !config.Within(lost.File.Path, path.Dir(settings.Path)) || len(report.Faults)+len(report.Unknown) > 0 {
		return
	}
	f.offer(Fix{ID: "copy", Title: message.New("misread.copy", message.Text("file", p.Short(settings.Path))), Change: func(d *config.Draft) {
		if existing := settings.Value(key); existing.Is(jsontree.Object) {
			merge(d.In(settings), existing.Node, lost.Node)
		} else {
			d.Set(settings, key, lost.Node)
		}
	}})
}

// isReadOtherwise reports whether a flag or a plugin loads a file after all, or a hook's script may read it.
func (p *pass) isReadOtherwise(file *config.File) bool {
	if p.File(file.Path).Kind != config.StrayFile || p.IsPlugin(path.Dir(path.Dir(file.Path))) && path.Base(path.Dir(file.Path)) == "hooks" {
		return true
	}
	return slices.ContainsFunc(outside.Commands(p.Settings), func(c outside.Command) bool {
		return slices.ContainsFunc(c.Texts(), func(text outside.Text) bool { return strings.Contains(text.Code, path.Base(file.Path)) })
	})
}

// eventsIn gives what a file holds under "hooks", or all of it if its own keys are events.
func eventsIn(file *config.File) config.Value {
	if events := file.Value("hooks"); events.Set() {
		return events
	}
	if slices.ContainsFunc(file.Tree.Root.Members(), func(member *jsontree.Node) bool { return schema.Lookup("hooks", member.Name()) != nil }) {
		return rootOf(file)
	}
	return config.Value{}
}

// lacksHookOf reports whether a value, in whatever shape, has a command that no loaded hook runs.
func (p *pass) lacksHookOf(events config.Value) (lacks bool) {
	if !events.Set() {
		return false
	}
	events.Walk(func(n *jsontree.Node) {
		if command := n.Text(); command != "" && shell.OneOf(n.Name(), "command", "script", "prompt") {
			lacks = lacks || !slices.ContainsFunc(p.Hooks(), func(h *config.Hook) bool {
				runs := h.Value.Get("command").Text() + h.Value.Get("prompt").Text()
				return runs == command || path.Ext(command) != "" && strings.Contains(runs, strings.Trim(path.Base(command), `"'`))
			})
		}
	})
	return lacks
}

func (p *pass) lacksDenialOf(permissions config.Value) bool {
	return slices.ContainsFunc(permissions.Get("deny").Items(), func(item *jsontree.Node) bool {
		return item.Text() != "" && !slices.ContainsFunc(p.Rules(rule.Deny), func(r *config.Rule) bool { return r.Text == item.Text() })
	})
}

func (p *pass) lacksServerOf(servers config.Value) bool {
	return slices.ContainsFunc(servers.Members(), func(member *jsontree.Node) bool {
		return !slices.ContainsFunc(p.WrittenServers(), func(s *config.Server) bool { return s.Value.Name() == member.Name() })
	})
}
