package decide

import (
	"net/url"
	"strings"

	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
)

// preapproved holds the documentation sites that WebFetch reads without asking.
const preapproved = "docs.python.org"

func (t *trial) fetch(address string) outcome {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" {
		return because(unmatched, "the URL names no host")
	}
	host := rule.NormalHost(u.Hostname())
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	for _, effect := range []rule.Effect{rule.Deny, rule.Ask, rule.Allow} {
		if r := t.rules[effect].domain(host); r != nil {
			return byRule(r, host)
		}
	}
	firstName, _, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
	if shell.Among(host, preapproved) || shell.Among(host+"/"+firstName, preapproved) {
		return because(harmless, host+" is a documentation site that Claude Code approves in advance")
	}
	return because(unmatched, "no rule allows "+host)
}
