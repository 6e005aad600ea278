package assist

import (
	"slices"
	"strings"

	"sandline/policy/internal/amend"
	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/schema"
)

// typeOf gives the type of a whole file, or nil for a kind that the key table does not describe.
func typeOf(f *config.File) *schema.Type {
	switch {
	case f != nil && f.Kind == config.SettingsFile:
		return schema.Settings()
	case f != nil && f.Kind == config.MCPFile:
		return schema.MCP()
	}
	return nil
}

// A spot is the value under the cursor.
type spot struct {
	config.Value
	// key is its dotted path. An item has that of its list.
	key   string
	onKey bool
}

// spotAt finds the key or the plain value that the offset touches.
func spotAt(f *config.File, offset int) (spot, bool) {
	if typeOf(f) == nil {
		return spot{}, false
	}
	n := f.Tree.Root.At(offset)
	if n == nil || n.Parent == nil {
		return spot{}, false
	}
	at := spot{config.Value{File: f, Node: n}, dotted(n), n.Key != nil && offset <= n.Key.End}
	return at, at.onKey || offset >= n.Start && !isContainer(n)
}

func dotted(n *jsontree.Node) string { return strings.Join(n.Path(), ".") }

func isContainer(n *jsontree.Node) bool { return n.Is(jsontree.Object) || n.Is(jsontree.Array) }

func (at spot) isTextItem() bool {
	return at.Key == nil && at.Is(jsontree.String) && at.File.Kind == config.SettingsFile
}

// rule parses the spot if it is a permission rule.
func (at spot) rule() *config.Rule {
	effect, listed := effectOf(at.key)
	if !listed || !at.isTextItem() {
		return nil
	}
	return &config.Rule{Rule: rule.Parse(at.Str, effect), Source: at.Value}
}

func effectOf(key string) (rule.Effect, bool) {
	for _, effect := range []rule.Effect{rule.Allow, rule.Ask, rule.Deny} {
		if key == amend.ListOf(effect) {
			return effect, true
		}
	}
	return 0, false
}

// serverName gives the MCP server that the spot names or belongs to, or "".
func (at spot) serverName() string {
	if path := at.Path(); at.File.Kind == config.MCPFile && len(path) > 1 && path[0] == "mcpServers" {
		return path[1]
	}
	if !at.onKey && namesServer(at.key) {
		return at.Text()
	}
	return ""
}

func namesServer(key string) bool {
	switch key {
	case "enabledMcpjsonServers", "disabledMcpjsonServers", "allowedMcpServers.serverName", "deniedMcpServers.serverName":
		return true
	}
	return strings.HasPrefix(key, "hooks.") && strings.HasSuffix(key, ".hooks.server")
}

// serverOf finds the definition of the server whose tools a rule is about.
func serverOf(s *config.Settings, r *config.Rule) config.Value {
	server := findServer(s, func(server *config.Server) bool { return strings.HasPrefix(r.Tool+"__", server.Tools()+"__") })
	if server == nil {
		return config.Value{}
	}
	return server.Value
}

func serverNamed(s *config.Settings, name string) *config.Server {
	return findServer(s, func(server *config.Server) bool { return server.Name == name })
}

// findServer prefers a server that can start.
func findServer(s *config.Settings, match func(*config.Server) bool) *config.Server {
	servers := slices.Concat(s.Repaired().MCPServers(), s.Repaired().WrittenServers())
	if i := slices.IndexFunc(servers, match); i >= 0 {
		return servers[i]
	}
	return nil
}
