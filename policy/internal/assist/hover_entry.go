package assist

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/secret"
)

// entryPage explains one string in a list of paths, hosts, commands or servers.
func entryPage(s *config.Settings, at spot) page {
	var p page
	switch {
	case len(secret.Find(at.Str)) > 0:
	case at.serverName() != "":
		return serverPage(s, at.serverName())
	case at.key == "sandbox.excludedCommands":
		pattern := rule.ParseCommand(at.Str)
		p.add("Runs %s **outside the sandbox**, if every command in the call is excluded.", describeCommand(pattern))
		p.list([]string{commandExample(s, pattern.Example(filler), "", nil)})
	case strings.HasPrefix(at.key, "sandbox.network.") && strings.HasSuffix(at.key, "Domains"):
		if pattern, valid := grant.ParseHostPattern(at.Str); valid {
			p.add("Covers %s.", describeHosts(pattern.Name))
			p.list([]string{connectExample(s, exampleHost(pattern.Name), pattern.Port)})
		}
	case strings.HasPrefix(at.key, "sandbox.filesystem.") || at.key == "permissions.additionalDirectories":
		if entry, found := sandboxEntry(s, at.Value); found {
			p.add("Resolves to %s.", code(entry.Pattern()))
			// Brackets in an entry's path are part of a name.
			p.list(commandAccess(s, examplePath(path.Join(strings.ReplaceAll(entry.Path, "[", `\[`), entry.Glob))))
		}
	}
	return p
}

// sandboxEntry finds what the sandbox makes of a path in the settings.
func sandboxEntry(s *config.Settings, v config.Value) (grant.Entry, bool) {
	files := grant.Of(s).Files()
	for _, entry := range slices.Concat(files.Writable(), files.WriteDenied(), files.Hidden(), files.Reopened()) {
		if same(entry.Value, v) {
			return entry, true
		}
	}
	return grant.Entry{}, false
}

func commandAccess(s *config.Settings, file string) []string {
	files := grant.Of(s).Files()
	may := func(verdict grant.Verdict) string {
		if verdict.Allowed() {
			return "can"
		}
		return "cannot"
	}
	return []string{sandboxedCommand(s) + " " + may(files.Read(file)) + " read and " + may(files.Write(file)) + " write " + code(file) + "."}
}

func connectExample(s *config.Settings, host string, port int) string {
	if port == 0 {
		port = 443
	}
	outcome := "needs approval to reach"
	switch grant.Of(s).Hosts().Connect(host, port, startMode(s)).Decision {
	case grant.Allow:
		outcome = "can reach"
	case grant.Deny:
		outcome = "cannot reach"
	}
	return sandboxedCommand(s) + " " + outcome + " " + code(host) + "."
}

func sandboxedCommand(s *config.Settings) string {
	if Summarize(s).Sandboxed {
		return "A sandboxed command"
	}
	return "The sandbox is off. With it on, a command"
}

func serverPage(s *config.Settings, name string) page {
	var p page
	server := named(s.Repaired().Servers(), name)
	if !server.Set() {
		p.add("No `.mcp.json` here has a working MCP server %s.", code(name))
		return p
	}
	how := "a program that runs"
	if server.Get("command") == nil {
		how = "a remote service, reached from"
	}
	p.add("**MCP server** %s, from %s: %s **outside the sandbox**.", code(name), place(s, server), how)
	p.add("%s The rule for all its tools is %s.", serverApproval(s, name), code(serverRule(name)))
	return p
}

func serverApproval(s *config.Settings, name string) string {
	listedIn := func(key string) config.Value {
		for _, item := range s.List(key) {
			if item.Is(jsontree.String) && item.Str == name {
				return item
			}
		}
		return config.Value{}
	}
	if by := listedIn("disabledMcpjsonServers"); by.Set() {
		return "It is turned off in " + place(s, by) + "."
	}
	if by := listedIn("enabledMcpjsonServers"); by.Set() {
		return "It is approved in " + place(s, by) + "."
	}
	if all, by := s.Bool("enableAllProjectMcpServers"); all {
		return "It is approved, with every other, in " + place(s, by) + "."
	}
	return "No settings file approves it in advance."
}
