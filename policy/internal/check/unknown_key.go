package check

import (
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/schema"
	"sandline/policy/message"
)

func unknownKey() Check {
	return Check{ID: "unknown-key", Level: Warning, Summary: message.New("finding.unknown-key"), run: (*pass).unknownKey}
}

func (p *pass) unknownKey() {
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
	keys, name := v.Path(), v.Name()
	var f *Finding
	place := []string(nil)
	if v.File.Kind == config.SettingsFile {
		place = unknown.Place()
	}
	switch spelling := unknown.Spelling(); {
	case place != nil:
		target := strings.Join(place, ".")
		f = p.reportAt(keySpan(v), message.New("finding.key-misplaced", message.Code("key", name), message.Text("place", target)))
		f.offer(Fix{ID: "move", Title: message.New("findingfix.move", message.Text("place", target)), Safe: onlyRestricts(place[len(place)-1], v.Node), Change: func(d *config.Draft) { move(d, v, v.File, place) }})
	case spelling != "":
		f = p.reportAt(keySpan(v), message.New("finding.key-misspelt", message.Code("key", name), message.Code("meant", spelling)))
		f.offer(rename(v, spelling))
	case dotted(v) == "mcpServers":
		f = p.reportAt(keySpan(v), message.New("finding.servers-in-settings"))
	case len(keys) > 1 && (keys[0] == "sandbox" || keys[0] == "permissions") || len(keys) == 2 && keys[0] == "hooks":
		f = p.reportAt(keySpan(v), message.New("finding.key-invented", message.Text("release", schema.Release), message.Code("key", name), message.Text("parent", keys[len(keys)-2]))).alike()
		f.offer(removal(v))
	default:
		f = p.reportAt(keySpan(v), message.New("finding.key-unknown", message.Text("release", schema.Release), message.Code("key", name))).alike().as(Info)
	}
	f.Value = dotted(v)
}

// rename gives a member another key, or joins it to the member that has that key already.
func rename(v config.Value, name string) Fix {
	existing := v.Parent.Get(name)
	if existing != nil && (existing.Kind != v.Kind || len(v.Children) == 0) {
		return removal(v).titled(message.New("findingfix.remove-since-set", message.Text("key", name)))
	}
	return Fix{ID: "rename", Title: message.New("findingfix.rename", message.Text("key", name)), Safe: onlyRestricts(name, v.Node), Change: func(d *config.Draft) {
		if existing == nil {
			d.In(v.File).Rename(v.Node, name)
			return
		}
		merge(d.In(v.File), existing, v.Node)
		d.Remove(v)
	}}
}
