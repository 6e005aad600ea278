package assist

import (
	"path"
	"strconv"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/rule"
)

// Action is a change that a user can ask for. The zero Action is one that cannot be made.
type Action struct {
	Title  string
	Change func(*config.Draft)
}

// home gives the first of the scopes' settings files that is among those read.
func home(s *config.Settings, scopes ...config.Scope) *config.File {
	for _, scope := range scopes {
		if f := s.Main(config.SettingsFile, scope); f != nil {
			return f
		}
	}
	return nil
}

// sharedFile takes denials that hold for everyone who works on the project.
func sharedFile(s *config.Settings) *config.File {
	return home(s, config.Project, config.Local, config.User)
}

// DenyHost refuses a host to sandboxed commands and to WebFetch.
func DenyHost(s *config.Settings, host string) Action {
	return denyHostIn(s, sharedFile(s), hostEntry(host))
}

func denyHostIn(s *config.Settings, f *config.File, entry string) Action {
	pattern, valid := grant.ParseHostPattern(entry)
	if f == nil || !valid {
		return Action{}
	}
	return Action{"Deny the host " + plain(pattern.String()), func(d *config.Draft) {
		d.Append(f, "sandbox.network.deniedDomains", pattern.String())
		// A WebFetch rule cannot name a port.
		if pattern.Port == 0 && !s.Excludes(listOf(rule.Deny), f).Applies() {
			d.Append(f, listOf(rule.Deny), "WebFetch(domain:"+pattern.String()+")")
		}
	}}
}

// hostEntry spells a host, as a proxy or a person gives it, the way a list of domains must.
func hostEntry(host string) string {
	name, portText, _ := strings.Cut(host, ":")
	port, err := strconv.Atoi(portText)
	if _, valid := grant.ParseHostPattern(host); valid {
		return host
	} else if err != nil {
		name, port = host, 0
	}
	return grant.HostPattern{Name: grant.CanonicalHost(name), Port: port}.String()
}

// AllowHost lets sandboxed commands reach one host. It goes to the local settings, or to the
// user's if those of this folder cannot widen the sandbox.
func AllowHost(s *config.Settings, host string, trusted bool) Action {
	const key = "sandbox.network.allowedDomains"
	pattern, valid := grant.ParseHostPattern(hostEntry(host))
	if !valid || strings.Contains(pattern.Name, "*") {
		return Action{}
	}
	for _, scope := range []config.Scope{config.Local, config.User} {
		f := home(s, scope)
		if f == nil {
			continue
		}
		change := func(d *config.Draft) { d.Append(f, key, pattern.String()) }
		hosts := grant.For(after(s, change), grant.Profile{Subject: grant.Command, Trusted: trusted}).Hosts()
		if hosts.Connect(pattern.Name, pattern.Port, "default").Allowed() {
			return Action{"Allow the host " + plain(pattern.String()) + " in " + plain(s.Short(f.Path)), change}
		}
	}
	return Action{}
}

func after(s *config.Settings, change func(*config.Draft)) *config.Settings {
	var draft config.Draft
	change(&draft)
	return s.With(draft.Edits())
}

// DenyPath keeps the agent's tools and its sandboxed commands from changing a file or folder and,
// unless writesOnly is set, from reading it.
func DenyPath(s *config.Settings, target string, writesOnly bool) Action {
	f := sharedFile(s)
	if !config.Within(target, s.Dir) {
		f = home(s, config.Local, config.User) // a path of this machine is nothing to commit
	}
	// Claude Code does not hide the folder that it works in.
	if f == nil || !config.IsAbs(target) || config.Within(s.Dir, target) {
		return Action{}
	}
	anchor, rest := anchored(s, f, target)
	pattern := anchor + escapeGlob(rest)
	// The sandbox does not read a rule's escapes, so it needs such a name spelt out.
	useRules := !s.Excludes(listOf(rule.Deny), f).Applies()
	useLists := !useRules || pattern != anchor+rest
	who, what := "the agent", "the file "
	if s.Disk.IsDir(target) {
		pattern, what = pattern+"/**", "the folder "
	}
	if !useRules {
		who = "sandboxed commands"
	}
	if writesOnly {
		what = "changes to " + what
	}
	return Action{"Deny " + who + " " + what + plain(s.Short(target)), func(d *config.Draft) {
		deny := func(tool, list, spelling string) {
			if useRules {
				d.Append(f, listOf(rule.Deny), tool+"("+pattern+")")
			}
			if useLists {
				d.Append(f, "sandbox.filesystem."+list, sandboxSpelling(anchor, spelling))
			}
		}
		if !writesOnly {
			deny("Read", "denyRead", strings.ReplaceAll(rest, "*", "?"))
		}
		deny("Edit", "denyWrite", rest)
	}}
}

// anchored splits a path into the anchor of a rule in this file, and the rest.
func anchored(s *config.Settings, f *config.File, target string) (anchor, rest string) {
	below := func(dir string) string { return strings.TrimPrefix(target[len(dir):], "/") }
	switch {
	case f.Scope.InRepository() && config.Within(target, s.Dir):
		return "/", below(s.Dir)
	case target != s.Home && config.Within(target, s.Home):
		return "~/", below(s.Home)
	case !path.IsAbs(target): // C:/x is written //c/x
		return "//", strings.ToLower(target[:1]) + target[2:]
	}
	return "//", target[1:]
}

func sandboxSpelling(anchor, rest string) string {
	switch anchor {
	case "/":
		return "./" + rest
	case "//":
		return "/" + rest
	}
	return anchor + rest
}

// escapeGlob writes a path so that a rule takes it literally. A character that has no dependable
// escape becomes "?", which denies a little more.
func escapeGlob(name string) string {
	name = strings.NewReplacer("*", "?", "[", `\[`, "]", `\]`, "(", `\(`, ")", `\)`, `\`, "?", "{", "?").Replace(name)
	if rest, found := strings.CutSuffix(name, " "); found {
		name = rest + "?"
	}
	if strings.HasPrefix(name, "$") || strings.HasPrefix(name, "%") {
		name = "[" + name[:1] + "]" + name[1:]
	}
	return name
}
