package check

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// anything fills an allow rule's wildcards with text that only another wildcard can match.
const anything = "\x01"

func shadowedRule() Check {
	return Check{ID: "shadowed-rule", Level: Warning, Summary: message.New("finding.shadowed-rule"), run: (*pass).shadowedRule}
}

func (p *pass) shadowedRule() {
	denies, asks := p.restrictions(rule.Deny), p.restrictions(rule.Ask)
	for _, r := range p.Rules(rule.Allow) {
		if r.Kind == rule.Dead || r.Problem != rule.NoProblem {
			continue
		}
		if by := denies.covering(r); by != nil {
			p.shadowed(r.Source, by.Source, message.New("finding.deny-wins", message.Code("rule", by.Text)))
		} else if by := asks.covering(r); by != nil {
			p.shadowed(r.Source, by.Source, message.New("finding.ask-wins", message.Code("rule", by.Text)))
		}
	}
	p.shadowedHosts()
	for _, effect := range []rule.Effect{rule.Deny, rule.Ask, rule.Allow} {
		p.duplicates(p.Rules(effect))
	}
}

func (p *pass) shadowed(allow, by config.Value, why message.Message) {
	f := p.report(allow, message.New("finding.never-approves", message.Code("rule", allow.Str), message.Part("why", why))).causedBy(by.Text()).see(by, message.New("finding.see-winner"))
	// Narrowing the user's own allow in one project is what a repository's rules are for.
	if !allow.File.Scope.InRepository() && by.File.Scope.InRepository() {
		f.Message = message.New("finding.approves-nothing-here", message.Code("rule", allow.Str), message.Part("why", why))
		f.as(Info)
		return
	}
	f.offer(removal(allow).titled(message.New("findingfix.remove-allow")))
}

// restrictions finds, among the deny or the ask rules, one that covers all that an allow rule does.
type restrictions struct {
	*pass
	effect rule.Effect
	// byName holds whole-tool rules by tool or server, and domain rules by their fixed ending.
	byName map[string][]*config.Rule
	globs  []*config.Rule
}

func (p *pass) restrictions(effect rule.Effect) restrictions {
	x := restrictions{pass: p, effect: effect, byName: map[string][]*config.Rule{}}
	for _, r := range p.Rules(effect) {
		switch {
		case r.Kind == rule.OnDomain:
			x.byName[r.Domain.Tail()] = append(x.byName[r.Domain.Tail()], r)
		case r.Kind == rule.WholeTool && strings.Contains(r.Tool, "*"):
			x.globs = append(x.globs, r)
		case r.Kind == rule.WholeTool:
			x.byName[r.Tool] = append(x.byName[r.Tool], r)
		}
	}
	return x
}

func (x restrictions) covering(allow *config.Rule) *config.Rule {
	if len(x.Rules(x.effect)) == 0 {
		return nil
	}
	if whole := x.coveringTool(allow.Tool); whole != nil {
		return whole
	}
	switch {
	case isLiveCommand(allow):
		return x.coveringCommand(allow.Command)
	case allow.Kind == rule.OnPath && !allow.Path.Negated && !strings.ContainsAny(allow.Path.Pattern, "?["):
		return x.coveringPath(allow)
	case allow.Kind == rule.OnDomain:
		return x.coveringDomain(allow.Domain)
	}
	return nil
}

func (x restrictions) coveringTool(tool string) *config.Rule {
	tool = strings.ReplaceAll(tool, "*", anything)
	server := tool
	if end := strings.LastIndex(tool, "__"); end > len("mcp") {
		server = tool[:end]
	} else if rule.IsMCP(tool) {
		tool += "__" + anything
	}
	for _, candidates := range [][]*config.Rule{x.byName[tool], x.byName[server], x.globs} {
		for _, r := range candidates {
			if r.MatchesTool(tool) {
				return r
			}
		}
	}
	return nil
}

func (x restrictions) coveringCommand(allow rule.Command) *config.Rule {
	return x.engine.FindCommandRule(x.effect, allow.Example(anything), func(r *config.Rule) bool {
		bare := allow.Example("")
		return !allow.Match(bare) || r.Command.Match(bare)
	})
}

// coveringPath asks for one rule that matches the allow's shallowest and a deep path alike.
func (x restrictions) coveringPath(allow *config.Rule) *config.Rule {
	base := x.Anchor(allow)
	r := x.engine.PathRule(x.effect, allow.Tool, path.Join(base, example.Witness.Path(allow.Path.Pattern)))
	if r == nil {
		return nil
	}
	if allow.Path.AnyDepth {
		base = path.Join(base, exampleName)
	}
	if x.engine.PathRule(x.effect, allow.Tool, path.Join(base, example.Witness.DeepPath(strings.ReplaceAll(allow.Path.Pattern, "**/", "**/**/")))) != r ||
		hasNegation(x.Rules(x.effect)) {
		return nil
	}
	return r
}

func hasNegation(rules []*config.Rule) bool {
	return slices.ContainsFunc(rules, func(r *config.Rule) bool { return r.Path.Negated })
}

func (x restrictions) coveringDomain(allow rule.Domain) *config.Rule {
	host := strings.ReplaceAll(string(allow), "*", anything)
	for tail := host; ; _, tail, _ = strings.Cut(tail, ".") {
		for _, r := range x.byName[tail] {
			if r.Kind == rule.OnDomain && r.Domain.Match(host) {
				return r
			}
		}
		if tail == "" {
			return nil
		}
	}
}

func (p *pass) shadowedHosts() {
	if len(p.sandbox.Network.AllowedDomains.Items) == 0 {
		return
	}
	hosts := grant.Of(p.Settings).Hosts()
	for _, e := range hosts.Allowed {
		if len(hosts.Denied) == 0 || e.Value.Parent.Name() != "allowedDomains" {
			continue
		}
		if verdict := hosts.Connect(strings.Replace(e.Name, "*", exampleName, 1), e.Port, defaultMode); verdict.Decision == grant.Deny && verdict.Value.Set() {
			p.shadowed(e.Value, verdict.Value, message.New("finding.denial-wins", message.Code("entry", verdict.Value.Text())))
		}
	}
}

func (p *pass) duplicates(rules []*config.Rule) {
	first := make(map[ruleInFile]*config.Rule, len(rules))
	// After a negation, saying a path again changes the outcome.
	negated := hasNegation(rules)
	for _, r := range rules {
		if earlier := first[ruleInFile{r.Source.File, r.Text}]; earlier == nil {
			first[ruleInFile{r.Source.File, r.Text}] = r
		} else if !negated || r.Kind != rule.OnPath {
			p.report(r.Source, message.New("finding.duplicate", message.Code("rule", r.Text))).alike().as(Info).
				see(earlier.Source, message.New("finding.see-first")).offer(editing(r.Source.File, Fix{ID: "remove", Title: message.New("findingfix.remove-duplicate"), Safe: true, Change: func(d *config.Draft) { d.Remove(r.Source) }}))
		}
	}
}
