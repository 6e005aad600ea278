package assist

import (
	"path"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/secret"
	"sandline/policy/message"
)

func rulePage(s *config.Settings, r *config.Rule) Page {
	var p Page
	holdsSecret := len(secret.Find(r.Text)) > 0
	switch {
	case r.Kind == rule.Dead:
		p.add(message.New("hover.dead-rule", message.Part("problem", r.Problem.Message())))
	case holdsSecret:
		// Once cut up or put in lower case, a secret might no longer be recognised.
		p.add(describeEffect(r.Effect, message.New("hover.some-calls")), message.New("hover.holds-secret"))
	default:
		p.add(describeEffect(r.Effect, describeRule(s, r)))
		if r.Problem != rule.NoProblem {
			p.add(message.New("hover.doubtful-rule", message.Part("problem", r.Problem.Message())))
		}
		addExamples(&p, s, r)
	}
	if repair := r.Repair(); repair != "" && !holdsSecret {
		p.add(message.New("hover.did-you-mean", message.Code("rule", repair)))
	}
	return p
}

func describeEffect(effect rule.Effect, what message.Message) message.Message {
	switch effect {
	case rule.Allow:
		return message.New("hover.allows", message.Part("what", what))
	case rule.Ask:
		return message.New("hover.asks", message.Part("what", what))
	}
	return message.New("hover.denies", message.Part("what", what))
}

func describeRule(s *config.Settings, r *config.Rule) message.Message {
	switch {
	case r.Kind == rule.OnCommand:
		return describeCommand(r.Command)
	case r.Kind == rule.OnPath:
		return describePath(s, r)
	case r.Kind == rule.OnDomain:
		return message.New("hover.fetching", message.Part("hosts", describeHosts(string(r.Domain))))
	case r.Kind == rule.OnName:
		return message.New("hover.using-name", message.Code("tool", r.Tool), message.Code("name", r.Content))
	case r.Text == decide.RetryRule:
		return message.New("hover.every-retry")
	case r.Kind == rule.OnParameter:
		return message.New("hover.calls-with", message.Code("tool", r.Tool), message.Code("name", r.Parameter.Name), message.Code("value", r.Parameter.Value))
	case rule.IsMCP(r.Tool):
		return describeMCP(s, r)
	case strings.Contains(r.Tool, "*"):
		return message.New("hover.matching-tools", message.Code("pattern", r.Tool))
	}
	return message.New("hover.whole-tool", message.Code("tool", r.Tool))
}

func describeCommand(c rule.Command) message.Message {
	lead, anyArguments := strings.CutSuffix(c.Text, " *")
	switch {
	case c.Form == rule.Exact:
		return message.New("hover.exact-command", message.Code("command", c.Text))
	case c.Form == rule.Prefix || anyArguments && !strings.Contains(lead, "*"):
		return message.New("hover.any-arguments", message.Code("command", lead))
	}
	return message.New("hover.matching-commands", message.Code("pattern", c.Text))
}

func describePath(s *config.Settings, r *config.Rule) message.Message {
	files := whole(path.Join(s.Anchor(r), r.Path.Pattern))
	if r.Path.AnyDepth {
		files = message.New("hover.any-depth", message.Code("pattern", r.Path.Pattern), message.Part("folder", whole(s.Anchor(r))))
	}
	switch {
	case r.Path.Negated:
		return message.New("hover.negated", message.Code("pattern", r.Path.Pattern))
	case r.Tool == "Edit":
		return message.New("hover.changing", message.Part("files", files))
	}
	return message.New("hover.reading", message.Part("files", files))
}

func describeHosts(pattern string) message.Message {
	domain, below := strings.CutPrefix(pattern, "*.")
	switch {
	case pattern == "*":
		return message.New("hover.every-host")
	case below:
		return message.New("hover.subdomains", message.Code("domain", domain))
	case strings.Contains(pattern, "*"):
		return message.New("hover.matching-hosts", message.Code("pattern", pattern))
	}
	return message.New("hover.one-host", message.Code("host", pattern))
}

func describeMCP(s *config.Settings, r *config.Rule) message.Message {
	server, tool, _ := strings.Cut(strings.TrimPrefix(r.Tool, "mcp__"), "__")
	what := message.New("hover.one-server-tool", message.Code("tool", tool), message.Code("server", server))
	if tool == "" || tool == "*" {
		what = message.New("hover.every-server-tool", message.Code("server", server))
	} else if strings.Contains(tool, "*") {
		what = message.New("hover.matching-server-tools", message.Code("pattern", tool), message.Code("server", server))
	}
	if defined := serverOf(s, r); defined.Set() {
		return message.New("hover.defined-in", message.Part("what", what), message.Part("place", place(s, defined)))
	}
	return what
}
