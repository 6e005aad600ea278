package assist

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/secret"
	"sandline/policy/message"
)

// entryPage explains one string in a list of paths, hosts, commands or servers.
func entryPage(s *config.Settings, at spot) Page {
	var p Page
	switch {
	case len(secret.Find(at.Str)) > 0:
	case at.serverName() != "":
		if server := serverNamed(s, at.serverName()); server != nil {
			return serverPage(s, server)
		}
		p.add(message.New("hover.no-such-server", message.Code("name", at.serverName())))
	case at.key == "sandbox.excludedCommands":
		pattern := rule.ParseCommand(at.Str)
		p.add(message.New("hover.excluded", message.Part("commands", describeCommand(pattern))))
		p.list(commandExample(s, example.Readable.Command(pattern), nil))
	case strings.HasPrefix(at.key, "sandbox.network.") && strings.HasSuffix(at.key, "Domains"):
		if pattern, valid := grant.ParseHostPattern(at.Str); valid {
			p.add(message.New("hover.covers", message.Part("hosts", describeHosts(pattern.Name))))
			p.list(connectExample(s, example.Readable.Host(pattern.Name), pattern.Port))
		}
	case strings.HasPrefix(at.key, "sandbox.filesystem.") || at.key == "permissions.additionalDirectories":
		if entry, found := sandboxEntry(s, at.Value); found {
			p.add(message.New("hover.resolves", message.Part("path", whole(entry.Pattern()))))
			p.list(commandAccess(s, path.Join(entry.Path, example.Readable.Path(entry.Glob))))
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

func commandAccess(s *config.Settings, file string) message.Message {
	files, name := grant.Of(s).Files(), whole(file)
	switch reads, writes := files.Read(file).Allowed(), files.Write(file).Allowed(); {
	case reads && writes:
		return message.New("hover.reads-and-writes", message.Part("who", sandboxedCommand(s)), message.Part("file", name))
	case reads:
		return message.New("hover.only-reads", message.Part("who", sandboxedCommand(s)), message.Part("file", name))
	case writes:
		return message.New("hover.only-writes", message.Part("who", sandboxedCommand(s)), message.Part("file", name))
	}
	return message.New("hover.no-access", message.Part("who", sandboxedCommand(s)), message.Part("file", name))
}

func connectExample(s *config.Settings, host string, port int) message.Message {
	switch grant.Of(s).Hosts().Connect(host, cmp.Or(port, 443), startMode(s)).Decision {
	case grant.Allow:
		return message.New("hover.reaches", message.Part("who", sandboxedCommand(s)), message.Code("host", host))
	case grant.Deny:
		return message.New("hover.cannot-reach", message.Part("who", sandboxedCommand(s)), message.Code("host", host))
	}
	return message.New("hover.needs-approval", message.Part("who", sandboxedCommand(s)), message.Code("host", host))
}

func sandboxedCommand(s *config.Settings) message.Message {
	if Summarize(s).Sandboxed {
		return message.New("hover.sandboxed-command")
	}
	return message.New("hover.command-if-sandboxed")
}
