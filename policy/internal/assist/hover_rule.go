package assist

import (
	"path"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/secret"
)

func rulePage(s *config.Settings, r *config.Rule) page {
	var p page
	verb := [...]string{rule.Allow: "Allows", rule.Ask: "Asks before", rule.Deny: "Denies"}[r.Effect]
	switch {
	case r.Kind == rule.Dead:
		p.add("**Matches nothing**, because %s.", prose(r.Problem.String()))
	case len(secret.Find(r.Text)) > 0:
		// Once cut up or put in lower case, a secret might no longer be recognised.
		p.add("**%s** some calls. The rule holds a secret, so it is not repeated here.", verb)
		return p
	default:
		p.add("**%s** %s.", verb, describeRule(s, r))
		if r.Problem != rule.NoProblem {
			p.add("It may not match what it seems to, because %s.", prose(r.Problem.String()))
		}
		addExamples(&p, s, r)
	}
	if repair := r.Repair(); repair != "" && len(secret.Find(r.Text)) == 0 {
		p.add("Did you mean %s?", code(repair))
	}
	return p
}

func describeRule(s *config.Settings, r *config.Rule) string {
	switch {
	case r.Kind == rule.OnCommand:
		return describeCommand(r.Command)
	case r.Kind == rule.OnPath:
		return describePath(s, r)
	case r.Kind == rule.OnDomain:
		return "fetching from " + describeHosts(string(r.Domain))
	case r.Kind == rule.OnName:
		return "using " + code(r.Tool) + " with the name " + code(r.Content)
	case r.Text == retryRule:
		return "every retry of a command outside the sandbox, other than an excluded command"
	case r.Kind == rule.OnParameter:
		return "calls of " + code(r.Tool) + " whose " + code(r.Parameter.Name) + " is " + code(r.Parameter.Value)
	case rule.IsMCP(r.Tool):
		return describeMCP(s, r)
	case strings.Contains(r.Tool, "*"):
		return "every use of a tool whose name matches " + code(r.Tool)
	}
	return "every use of the " + code(r.Tool) + " tool"
}

func describeCommand(c rule.Command) string {
	lead, anyArguments := strings.CutSuffix(c.Text, " *")
	switch {
	case c.Form == rule.Exact:
		return "exactly the command " + code(c.Text)
	case c.Form == rule.Prefix || anyArguments && !strings.Contains(lead, "*"):
		return code(lead) + " with any arguments or none"
	}
	return "commands that match " + code(c.Text) + ", where `*` is any text, spaces included"
}

func describePath(s *config.Settings, r *config.Rule) string {
	action := "reading "
	if r.Tool == "Edit" {
		action = "changing "
	}
	switch {
	case r.Path.Negated:
		return "less: it takes " + code(r.Path.Pattern) + " out of the rules before it in this list"
	case r.Path.AnyDepth:
		return action + code(r.Path.Pattern) + " at any depth in " + code(s.Anchor(r))
	}
	return action + code(resolvedPattern(s, r))
}

func resolvedPattern(s *config.Settings, r *config.Rule) string {
	return path.Join(s.Anchor(r), r.Path.Pattern)
}

func describeHosts(pattern string) string {
	domain, below := strings.CutPrefix(pattern, "*.")
	switch {
	case pattern == "*":
		return "every host"
	case below:
		return "every subdomain of " + code(domain) + ", but not that host itself"
	case strings.Contains(pattern, "*"):
		return "hosts that match " + code(pattern)
	}
	return code(pattern) + ", but not its subdomains"
}

func describeMCP(s *config.Settings, r *config.Rule) string {
	server, tool, _ := strings.Cut(strings.TrimPrefix(r.Tool, "mcp__"), "__")
	what := "the tool " + code(tool)
	if tool == "" || tool == "*" {
		what = "every tool"
	} else if strings.Contains(tool, "*") {
		what = "the tools that match " + code(tool)
	}
	what += " of the MCP server " + code(server)
	if defined := serverOf(s, r); defined.Set() {
		what += ", from " + place(s, defined)
	}
	return what
}
