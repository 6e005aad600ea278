package example

import (
	"net/url"
	"strconv"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/rule"
)

// RetryRule, as an ask or deny rule, stops each command that would leave the sandbox.
const RetryRule = decide.RetryRule

// A Place is a path as one file's rules must spell it.
type Place struct {
	// Anchor is "/", "./", "~/" or "//", and Rest what follows it.
	Anchor, Rest string
}

// PlaceOf spells an absolute path, or glob, for a file. A path in the project stays relative to it,
// so that the rule also holds in another checkout.
func PlaceOf(s *config.Settings, in *config.File, absolute string) Place {
	switch short := s.Short(absolute); {
	case absolute == s.Dir && s.Dir != s.Home && in.Scope.InRepository():
		return Place{"/", ""}
	case config.Within(short, "~") && absolute != config.Abs(s.Dir, short):
		return Place{"~/", strings.TrimPrefix(short[1:], "/")}
	case config.IsAbs(short):
		return Rooted(short)
	case in.Scope == config.User: // there a single slash means the configuration folder
		return Place{"./", short}
	default:
		return Place{"/", short}
	}
}

// Rooted spells /x as //x, and C:/x as //c/x.
func Rooted(absolute string) Place {
	if absolute[0] == '/' {
		return Place{"//", absolute[1:]}
	}
	return Place{"//", strings.ToLower(absolute[:1]) + absolute[2:]}
}

// Glob is the pattern of a Read or Edit rule, in which the path's own wildcards stay wildcards.
func (p Place) Glob() string {
	if p.Rest == "" {
		return p.Anchor + "**"
	}
	return p.Anchor + p.Rest
}

// Rule gives the Read or Edit rule for this very file, or for all that this folder holds.
func (p Place) Rule(tool string, folder bool) string {
	if p.Rest = escapeGlob(p.Rest); folder && p.Rest != "" {
		p.Rest += "/**"
	}
	return tool + "(" + p.Glob() + ")"
}

// Escaped reports whether Rule had to escape the name. The sandbox does not read a rule's escapes,
// so such a path needs an entry in the sandbox's lists as well.
func (p Place) Escaped() bool { return escapeGlob(p.Rest) != p.Rest }

// Entry spells the path for a list under sandbox.filesystem.
func (p Place) Entry() string {
	switch p.Anchor {
	case "/":
		return "./" + p.Rest
	case "//":
		return "/" + p.Rest
	}
	return p.Anchor + p.Rest
}

// escapeGlob writes a path so that a rule takes it literally. A character that has no dependable
// escape becomes "?", which matches a little more.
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

// HostEntry reads a host, as a proxy or a person gives it, the way a list of domains must spell it.
func HostEntry(host string) (entry grant.HostPattern, valid bool) {
	if entry, valid = grant.ParseHostPattern(host); valid {
		return entry, true
	}
	name, portText, _ := strings.Cut(host, ":")
	port, err := strconv.Atoi(portText)
	if err != nil {
		name, port = host, 0
	}
	return grant.ParseHostPattern(grant.HostPattern{Name: grant.CanonicalHost(name), Port: port}.String())
}

// HostRule is the WebFetch rule for a host. Such a rule cannot name a port.
func HostRule(host string) string {
	return "WebFetch(domain:" + grant.HostPattern{Name: host}.String() + ")"
}

// ServerRule is the rule for all the tools of an MCP server.
func ServerRule(server string) string { return (&config.Server{Name: server}).Tools() }

// CommandRule is a shell tool's rule for a command pattern, in which a * stays a wildcard.
func CommandRule(tool, pattern string) string {
	return tool + "(" + strings.ReplaceAll(pattern, `\`, `\\`) + ")"
}

// RuleFor gives the narrowest rule that matches a call when written in a file, or "" if every rule
// that matches would take in much more. For a shell tool the command must be a single one.
func RuleFor(s *config.Settings, in *config.File, call decide.Call) string {
	tool, subject := rule.CurrentName(call.Tool), Subject(call)
	switch {
	case rule.PrimaryParameter(tool) == "" && subject == "":
		return tool
	case subject == "":
	case rule.IsShell(tool) && !strings.Contains(subject, "*"):
		return CommandRule(tool, subject)
	case tool == "WebFetch":
		if address, err := url.Parse(subject); err == nil && address.Hostname() != "" {
			return HostRule(rule.NormalHost(address.Hostname()))
		}
	case tool == "Skill" || tool == "Agent":
		return tool + "(" + subject + ")"
	case strings.HasSuffix(rule.PrimaryParameter(tool), "path"):
		file := config.Abs(s.Dir, subject)
		if tool == "Read" || tool == "Grep" || tool == "Glob" {
			return PlaceOf(s, in, file).Rule("Read", s.Disk.IsDir(file))
		}
		return PlaceOf(s, in, file).Rule("Edit", false)
	}
	return ""
}
