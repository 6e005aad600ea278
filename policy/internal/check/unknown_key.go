package check

import (
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/schema"
)

func unknownKey(p *pass) {
	for _, file := range p.Files {
		for _, unknown := range file.Schema.Unknown {
			// A .mcp.json without mcpServers has a finding of its own.
			if !isNote(unknown.Node.Name()) && (file.Kind != config.MCPFile || file.Value("mcpServers").Set()) {
				p.judgeUnknown(config.Value{File: file, Node: unknown.Node}, unknown)
			}
		}
	}
}

func (p *pass) judgeUnknown(v config.Value, unknown schema.Unknown) {
	keys, name := v.Path(), quote(v.Name())
	var f *Finding
	place := []string(nil)
	if v.File.Kind == config.SettingsFile {
		place = unknown.Place()
	}
	switch spelling := unknown.Spelling(); {
	case place != nil:
		target := strings.Join(place, ".")
		f = p.reportAt(keySpan(v), "Claude Code ignores %s here. It belongs at %s, written as nested objects.", name, target)
		f.offer(Fix{Title: "Move it to " + target, Safe: onlyRestricts(place[len(place)-1], v.Node), Change: func(d *config.Draft) { move(d, v, v.File, place) }})
	case spelling != "":
		f = p.reportAt(keySpan(v), "Claude Code ignores %s, so this setting is off. Did you mean %s?", name, quote(spelling))
		f.offer(rename(v, spelling))
	case dotted(v) == "mcpServers":
		f = p.reportAt(keySpan(v), "Claude Code does not read MCP servers from a settings file, so none of these starts. They belong in .mcp.json.")
	case len(keys) > 1 && (keys[0] == "sandbox" || keys[0] == "permissions") || len(keys) == 2 && keys[0] == "hooks":
		f = p.reportAt(keySpan(v), "Claude Code %s has no %s under %s and ignores it, so it protects nothing.", schema.Release, name, keys[len(keys)-2])
		f.offer(removal(v, "Remove it"))
	default:
		f = p.reportAt(keySpan(v), "Claude Code %s does not know %s. A later release may.", schema.Release, name).as(Info)
	}
	f.Value = dotted(v)
}

// rename gives a member another key, or joins it to the member that has that key already.
func rename(v config.Value, name string) Fix {
	existing := v.Parent.Get(name)
	if existing != nil && (existing.Kind != v.Kind || len(v.Children) == 0) {
		return removal(v, "Remove it, since "+name+" is set")
	}
	return Fix{Title: "Rename to " + name, Safe: onlyRestricts(name, v.Node), Change: func(d *config.Draft) {
		if existing == nil {
			d.In(v.File).Rename(v.Node, name)
			return
		}
		merge(d.In(v.File), existing, v.Node)
		d.Remove(v)
	}}
}
