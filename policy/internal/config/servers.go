package config

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/schema"
)

// A Server is a well-formed MCP server.
type Server struct {
	Origin
	// Name is as Claude Code shows it: "db", or "plugin:kit:db".
	Name string
	// Value is its definition.
	Value Value
	// NeedsApproval is set for a server in .mcp.json that, in a terminal, starts only once someone
	// accepts it. Approval is the setting that accepts it in advance.
	NeedsApproval bool
	Approval      Value
	// OffBy is what keeps it from starting: a list, a flag, or another server of its name.
	OffBy Value
}

// Tools is the name that rules know the server by: "mcp__db", or "mcp__plugin_kit_db".
func (server *Server) Tools() string {
	return "mcp__" + strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return '_'
	}, server.Name)
}

// MCPServers lists the servers that can start, from every source.
func (s *Settings) MCPServers() []*Server {
	return slices.DeleteFunc(slices.Clone(s.WrittenServers()), func(server *Server) bool { return server.OffBy.Set() })
}

// WrittenServers also lists those that are kept from starting.
func (s *Settings) WrittenServers() []*Server { return Derive(s.Session(), mergeServers) }

func mergeServers(s *Settings) []*Server {
	servers := gather(s, func(f *finder) []*Server { return f.servers })
	rank := func(server *Server) int {
		if server.Plugin != nil || server.Extension != nil {
			return int(User) + 1
		}
		return int(server.Value.File.Scope)
	}
	winners := map[string]Value{}
	for _, server := range slices.SortedStableFunc(slices.Values(servers), func(a, b *Server) int { return rank(a) - rank(b) }) {
		if !server.OffBy.Set() {
			server.OffBy = s.barsServer(server)
		}
		switch winner, taken := winners[server.Name]; {
		case server.OffBy.Set() || server.Extension != nil:
		case taken:
			server.OffBy = winner
		default:
			winners[server.Name] = server.Value
		}
	}
	return servers
}

func (s *Settings) barsServer(server *Server) Value {
	scope := server.Value.File.Scope
	for _, entry := range s.itemsOf("deniedMcpServers") {
		if filterCovers(entry, server) {
			return entry
		}
	}
	if allowed := s.winnerOf("allowedMcpServers"); allowed.Set() && !allowsServer(s.itemsOf("allowedMcpServers"), server) {
		return allowed
	}
	for _, f := range s.InForce(MCPFile) {
		if f.Scope == Managed && scope != Managed {
			return Value{f, f.Tree.Root} // managed-mcp.json shuts out every other source
		}
	}
	switch only := s.pluginsOnly("mcp"); {
	case scope == Managed:
		return Value{}
	case only.Set() && server.Plugin == nil:
		return only
	case s.Flags.StrictMCP.Set() && scope != Flag && server.Extension == nil:
		return s.Flags.StrictMCP
	}
	return named(s.state().project.At("disabledMcpServers").List(), server.Name)
}

// allowsServer follows the rule that a name is not enough where the list also names commands or URLs.
func allowsServer(entries []Value, server *Server) bool {
	exact := "serverUrl"
	if server.Value.Get("command") != nil {
		exact = "serverCommand"
	}
	byName := !slices.ContainsFunc(entries, func(entry Value) bool { return entry.Get(exact) != nil })
	return slices.ContainsFunc(entries, func(entry Value) bool {
		return (byName || entry.Get(exact) != nil) && filterCovers(entry, server)
	})
}

func filterCovers(entry Value, server *Server) bool {
	definition := server.Value
	if command := entry.Get("serverCommand"); command != nil {
		return slices.EqualFunc(command.Items(), append([]*jsontree.Node{definition.Get("command")}, definition.Get("args").Items()...),
			func(a, b *jsontree.Node) bool { return b != nil && a.Text() == b.Text() })
	}
	if pattern := entry.Get("serverUrl"); pattern != nil {
		return definition.Get("url") != nil && rule.Parameter{Value: pattern.Text()}.Matches(definition.Get("url").Text())
	}
	return entry.Get("serverName").Text() == server.Name
}

func named(names []Value, name string) Value {
	if i := slices.IndexFunc(names, func(v Value) bool { return v.Text() == name }); i >= 0 {
		return names[i]
	}
	return Value{}
}

// addServers adds the well-formed members of an object of servers by name.
func (f *finder) addServers(byName Value, origin Origin) {
	if !byName.Is(jsontree.Object) || origin.NeedsTrust && f.Untrusted {
		return
	}
	for _, definition := range schema.ValidateMCP(jsontree.Wrap("mcpServers", byName.Node)).Kept.Get("mcpServers").Members() {
		server := &Server{Origin: origin, Name: definition.Name(), Value: Value{byName.File, definition}}
		if origin.Plugin != nil {
			server.Name = "plugin:" + origin.Plugin.Name + ":" + server.Name
		}
		f.servers = append(f.servers, server)
	}
}

func loadMCP(s *Settings) {
	for dir := range Upward(s.Dir) {
		s.add(path.Join(dir, ".mcp.json"), MCPFile, Project)
		if s.RepoOnly && dir == s.Top() {
			break
		}
	}
}

// findProjectServers yields the servers of .mcp.json and managed-mcp.json.
func findProjectServers(f *finder) {
	approvals, recorded := f.Effective().MCP, f.state().project
	for _, file := range f.InForce(MCPFile) {
		for _, definition := range file.Kept("mcpServers").Members() {
			server := &Server{Name: definition.Name(), Value: Value{file, definition}}
			if f.servers = append(f.servers, server); !file.Scope.InRepository() {
				continue
			}
			server.OffBy = named(slices.Concat(approvals.Disabled.Items, recorded.At("disabledMcpjsonServers").List()), server.Name)
			server.Approval = named(slices.Concat(approvals.Enabled.Items, recorded.At("enabledMcpjsonServers").List()), server.Name)
			if approvals.EnableAll.On {
				server.Approval = approvals.EnableAll.By
			}
			if server.NeedsApproval = !server.Approval.Set(); !f.loads(Project) {
				server.OffBy = f.Flags.SettingSources
			}
		}
	}
	for _, file := range f.Files {
		// Claude Code has no such limit for a file of servers, so it may start them.
		if why := file.unreadable(); file.Kind == MCPFile && !why.IsZero() {
			f.open(file.Path, MCPFile, file.Scope)
		}
	}
}
