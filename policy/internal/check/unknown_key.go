package check

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/schema"
	"sandline/policy/internal/shell"
	"sandline/policy/message"
)

func unknownKey() Check {
	return Check{ID: "unknown-key", Level: Warning, Summary: message.New("finding.unknown-key"), run: (*pass).unknownKey}
}

func (p *pass) unknownKey() {
	for _, file := range p.Files {
		for _, unknown := range file.Schema.Unknown {
			// ignorePatterns, and a .mcp.json without mcpServers, have findings of their own.
			if !isNote(unknown.Node.Name()) && unknown.Node.Name() != "ignorePatterns" && (file.Kind != config.MCPFile || file.Value("mcpServers").Set()) {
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
		place = p.placeByContent(v, unknown.Place())
	}
	switch spelling := unknown.Spelling(); {
	case spelling == "" && p.hostListFor(v) != "":
		f = p.reportAt(keySpan(v), message.New("finding.key-invented", message.Text("release", schema.Release), message.Code("key", name), message.Text("parent", "network")))
		p.offerHostList(f, v)
	case place != nil:
		f = p.misplaced(v, place)
		p.mendHostLists(f, v)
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

func (p *pass) misplaced(v config.Value, place []string) *Finding {
	target := strings.Join(place, ".")
	says := message.New("finding.key-misplaced", message.Code("key", v.Name()), message.Text("place", target))
	title := message.New("findingfix.move", message.Text("place", target))
	if len(place) == 1 {
		says = message.New("finding.key-belongs-on-top", message.Code("key", v.Name()))
		title = message.New("findingfix.move-to-top")
	}
	if scopes := schema.Lookup(place...).Scopes(); scopes&v.File.Scope.Bit() == 0 {
		return p.reportAt(keySpan(v), message.Join(says, message.New("finding.key-needs-scope", message.Part("scopes", scopes.Message()))))
	}
	safe := onlyRestricts(place[len(place)-1], v.Node) && joins(v.File.Tree.Root.Get(place...), v.Node)
	return p.reportAt(keySpan(v), says).offer(Fix{ID: "move", Title: title, Safe: safe, Change: func(d *config.Draft) { move(d, v, v.File, place) }})
}

// placeByContent settles where a stray "allow", "ask" or "deny" belongs, since rules, paths and
// hosts each have a list of that name. It gives nil if the entries are of several kinds.
func (p *pass) placeByContent(v config.Value, place []string) []string {
	if place == nil || len(v.Items()) == 0 {
		return place
	}
	list := place[len(place)-1]
	isSpelledOut := strings.HasSuffix(dotted(v), strings.Join(place, "."))
	if list != "allow" && list != "ask" && list != "deny" || isSpelledOut {
		return place
	}
	kinds := make([]string, len(v.Items()))
	for i, item := range v.Items() {
		kinds[i] = p.blockFor(item.Text())
	}
	if kinds = slices.Compact(kinds); len(kinds) > 1 {
		return nil
	}
	if kinds[0] == "sandbox.network" {
		list = map[string]string{"allow": "allowedDomains", "ask": "ask", "deny": "deniedDomains"}[list]
	}
	return append(strings.Split(kinds[0], "."), list)
}

// blockFor names the object whose lists take such an entry.
func (p *pass) blockFor(entry string) string {
	tool, _, scoped := strings.Cut(entry, "(")
	if scoped || rule.IsMCP(tool) || rule.ToolSpelled(tool) == tool {
		return "permissions"
	}
	host, isHost := grant.ParseHostPattern(entry)
	isFile := strings.HasPrefix(entry, ".") || p.Disk.Exists(config.Abs(p.Dir, entry)) ||
		shell.OneOf(path.Ext(entry), ".json", ".yaml", ".yml", ".toml", ".txt", ".md", ".lock", ".log", ".env", ".key", ".pem", ".csv", ".db", ".sql",
			".js", ".ts", ".py", ".go")
	if strings.Contains(entry, "://") || isHost && !isFile && (strings.Contains(host.Name, ".") || host.Name == "localhost") {
		return "sandbox.network"
	}
	return "sandbox.filesystem"
}

// rename gives a member another key, or joins it to the member that has that key already.
func rename(v config.Value, name string) Fix {
	existing := v.Parent.Get(name)
	if existing != nil && (existing.Kind != v.Kind || len(v.Children) == 0) {
		return removal(v).titled(message.New("findingfix.remove-since-set", message.Text("key", name)))
	}
	return Fix{ID: "rename", Title: message.New("findingfix.rename", message.Text("key", name)), Safe: onlyRestricts(name, v.Node) && joins(existing, v.Node), Change: func(d *config.Draft) {
		if existing == nil {
			d.In(v.File).Rename(v.Node, name)
			return
		}
		merge(d.In(v.File), existing, v.Node)
		d.Remove(v)
	}}
}
