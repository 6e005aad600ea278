package check

import (
	"strings"

	"golang.org/x/net/idna"

	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// ineffectiveEntries covers the lists under "sandbox".
func (p *pass) ineffectiveEntries() {
	p.ineffectiveExclusions()
	for _, v := range p.sandbox.Network.AllowedDomains.Items {
		p.judgeHost(v, false)
	}
	for _, v := range p.sandbox.Network.DeniedDomains.Items {
		p.judgeHost(v, true)
	}
	for _, v := range p.sandboxPaths() {
		if why, meant := p.sandboxPathFlaw(v.Text()); !why.IsZero() {
			f := p.report(v, message.New("finding.entry-misses", message.Code("entry", v.Str), message.Part("why", why))).causedBy(why.ID)
			if len(meant) > 0 && p.isListed(v, meant...) {
				f.Message = message.Join(f.Message, message.New("finding.already-does", message.Code("rule", meant[0])))
				f.as(Info).offer(removal(v))
			} else if len(meant) > 0 {
				f.offer(entryRepairs(v, meant)...)
			}
		}
	}
}

func isDenial(list string) bool { return strings.HasPrefix(list, "deny") }

func (p *pass) ineffectiveExclusions() {
	exclusions := exclusionsOf(p.Settings).all
	open := map[string]bool{}
	for _, e := range exclusions {
		if e.Form != rule.Exact {
			open[e.Lead()] = true
		}
	}
	for _, e := range exclusions {
		// Neither repair is safe: each takes more commands out of the sandbox.
		if inner, ok := strings.CutPrefix(e.source.Str, "Bash("); ok {
			p.report(e.source, message.New("finding.exclusion-is-rule", message.Code("entry", e.source.Str))).alike().
				offer(replacement(e.source, strings.TrimSuffix(inner, ")")), removal(e.source))
		} else if e.isNameOnly() && !open[e.Text] {
			p.report(e.source, message.New("finding.exclusion-is-exact", message.Code("program", e.Text))).alike().
				offer(replacement(e.source, e.Text+" *"), removal(e.source))
		}
	}
}

func (p *pass) judgeHost(v config.Value, denies bool) {
	text := v.Text()
	if denies {
		text = strings.TrimSuffix(text, ".")
	}
	if _, valid := grant.ParseHostPattern(text); valid {
		return
	}
	f := p.report(v, message.New("finding.not-a-host", message.Code("entry", v.Text()))).alike()
	host := strings.TrimSpace(text)
	_, rest, isURL := strings.Cut(host, "://")
	if isURL {
		host = rest
	}
	host, below, _ := strings.Cut(strings.TrimPrefix(host, "domain:"), "/")
	isRange := !isURL && below != "" && strings.Trim(below, "0123456789") == ""
	if host = strings.TrimSuffix(strings.TrimSuffix(host, ":*"), "."); strings.HasPrefix(host, ".") {
		host = "*" + host
	}
	if ascii, err := idna.ToASCII(strings.ToLower(host)); err == nil && !isRange {
		if _, valid := grant.ParseHostPattern(ascii); valid {
			f.offer(replacement(v, ascii).safeIf(denies))
		}
	}
	f.offer(removal(v))
}

func (p *pass) sandboxPathFlaw(text string) (why message.Message, meant []string) {
	for _, home := range []string{"$HOME", "${HOME}", "%USERPROFILE%"} {
		if rest, found := strings.CutPrefix(text, home); found && (rest == "" || rest[0] == '/') {
			return rule.VariableInPath.Message(), []string{"~" + rest}
		}
	}
	switch alternatives := expandBraces(text); {
	case strings.HasPrefix(text, "$"):
		return rule.VariableInPath.Message(), nil
	case len(alternatives) > 1 && !p.Disk.Exists(config.Abs(p.Dir, strings.Replace(text, "~", p.Home, 1))):
		return rule.BracesInPath.Message(), alternatives
	case strings.HasPrefix(text, "Read(") || strings.HasPrefix(text, "Edit(") || strings.HasPrefix(text, "Write("):
		return message.New("finding.why-rule-in-paths"), nil
	}
	return why, nil
}
