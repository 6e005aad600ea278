package check

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/schema"
	"sandline/policy/internal/shell"
	"sandline/policy/message"
)

func mcpInvalid() Check {
	return Check{ID: "mcp-invalid", Level: Error, Summary: message.New("finding.mcp-invalid"), run: (*pass).mcpInvalid}
}

func (p *pass) mcpInvalid() {
	for _, file := range p.Files {
		root := rootOf(file)
		switch {
		case file.Kind != config.MCPFile:
		case root.Get("mcpServers") == nil && root.Get("servers") == nil && p.IsPlugin(path.Dir(file.Path)): // a plugin may list its servers bare
		case len(file.Tree.Problems) > 0 && file.Status == config.Dropped && root.Is(jsontree.Object):
			first := file.Tree.Problems[0]
			f := p.reportAt(startOf(file, "mcpServers"), message.New("finding.servers-need-json"))
			f.Related = []Related{{Span{file, first.Start, first.End}, first.Cause.Message()}}
		case root.Get("mcpServers") == nil && root.Get("servers").Is(jsontree.Object):
			servers := root.At("servers")
			p.report(servers, message.New("finding.servers-misnamed")).
				offer(Fix{ID: "rename", Title: message.New("findingfix.rename", message.Text("key", `"mcpServers"`)), Change: func(d *config.Draft) { d.In(file).Rename(servers.Node, "mcpServers") }})
		default:
			p.reportFaults(file)
		}
	}
	for _, server := range p.MCPServers() {
		server.Value.Walk(func(n *jsontree.Node) { p.unfilledVariable(server, within(server.Value, n)) })
	}
	for _, byName := range p.serversBeyondMCPFiles() {
		for _, fault := range schema.ValidateMCP(jsontree.Wrap("mcpServers", byName.Node)).Faults {
			if fault.Loss != schema.LosesNothing {
				p.report(within(byName, fault.Node), message.Join(fault.Text, message.New("finding.server-skipped")))
			}
		}
	}
}

// serversBeyondMCPFiles gives the objects of servers by name in ~/.claude.json, subagents and plugins.
func (p *pass) serversBeyondMCPFiles() []config.Value {
	var objects []config.Value
	for _, file := range slices.Concat(p.Present(config.StateFile), p.Present(config.PluginServersFile)) {
		if objects = append(objects, file.Value("mcpServers")); file.Kind == config.PluginServersFile && file.Scope != config.Flag && !file.Value("mcpServers").Set() && !file.Value("servers").Set() {
			objects = append(objects, rootOf(file))
		}
	}
	for _, entry := range p.StateEntries() {
		objects = append(objects, entry.At("mcpServers"))
	}
	for _, e := range p.Extensions() {
		if servers := e.Fields.At("mcpServers"); e.Kind == config.AgentFile && e.Plugin == nil {
			objects = append(append(objects, servers.List()...), servers)
		}
	}
	return slices.DeleteFunc(objects, func(v config.Value) bool { return !v.Is(jsontree.Object) })
}

// unfilledVariable reports a variable in a syntax that Claude Code passes on as it is.
func (p *pass) unfilledVariable(server *config.Server, v config.Value) {
	written, meant := editorVariableIn(v.Text())
	says := message.New("misread.editor-variable", message.Code("written", written))
	// In an argument, a shell may yet expand it.
	if _, name, found := strings.Cut(v.Text(), "$"); written == "" && found && shell.OneOf(v.Parent.Name(), "env", "headers") && isVariableName(name) && slices.Contains([]string{"$", "Bearer $"}, strings.TrimSuffix(v.Text(), name)) {
		written, meant = "$"+name, "${"+name+"}"
		says = message.New("misread.bare-variable", message.Code("written", written))
	}
	if written == "" {
		return
	}
	f := p.report(v, says).alike()
	if f.Value = server.Name; meant != "" {
		f.offer(replacement(v, strings.ReplaceAll(v.Str, written, meant)))
	}
}

// editorVariableIn finds one of the variables of VS Code and Cursor, and gives Claude Code's for it if there is one.
func editorVariableIn(text string) (written, meant string) {
	for _, rest := range strings.Split(text, "${")[1:] {
		inside, _, closed := strings.Cut(rest, "}")
		switch kind, name, _ := strings.Cut(inside, ":"); {
		case !closed || strings.HasPrefix(name, "-"):
		case kind == "env" && name != "":
			return "${" + inside + "}", "${" + name + "}"
		case inside == "userHome":
			return "${userHome}", "${HOME}"
		case inside == "workspaceFolder" || inside == "workspaceRoot":
			return "${" + inside + "}", "."
		case name != "" && shell.OneOf(kind, "input", "config", "command", "localEnv"):
			return "${" + inside + "}", ""
		}
	}
	return "", ""
}

func isVariableName(name string) bool {
	return len(name) > 2 && 'A' <= name[0] && name[0] <= 'Z' && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
}

// asRemoteServer mends a server whose address has another client's key.
func asRemoteServer(server config.Value) Fix {
	address := cmp.Or(server.At("serverUrl"), server.At("httpUrl"))
	if !address.Set() || server.Get("url") != nil {
		return Fix{}
	}
	return Fix{ID: "rename", Title: message.New("misread.as-remote", message.Text("key", address.Name())), Change: func(d *config.Draft) {
		if d.In(server.File).Rename(address.Node, "url"); server.Get("type") == nil {
			d.In(server.File).Insert(server.Node, jsontree.Field{Name: "type", Value: "http"})
		}
	}}
}
