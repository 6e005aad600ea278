package check

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

func ineffectiveRule() Check {
	return Check{ID: "ineffective-rule", Level: Warning, Summary: message.New("finding.ineffective-rule"), run: (*pass).ineffectiveRule}
}

func (p *pass) ineffectiveRule() {
	for _, effect := range []rule.Effect{rule.Deny, rule.Ask, rule.Allow} {
		var written map[ruleInFile]bool
		for _, r := range p.Rules(effect) {
			why, repairs := p.diagnose(r)
			if why.IsZero() || r.Source.File.IsJSON() && isDebris(r.Source) {
				continue
			}
			if written == nil {
				written = textsOf(p.Rules(effect))
			}
			p.reportIneffective(r, why, repairs, written)
		}
	}
	p.ineffectiveEntries()
	p.ineffectiveHooks()
	p.ineffectiveInExtensions()
}

// ineffectiveInExtensions covers the tools that skills, commands and subagents list.
func (p *pass) ineffectiveInExtensions() {
	for _, e := range p.Extensions() {
		for _, rules := range [][]*config.Rule{e.Deny, e.Allow} {
			written := textsOf(rules)
			for _, r := range rules {
				why, repairs := p.diagnose(r)
				if why.IsZero() {
					continue
				}
				if r.Text != r.Source.Str {
					repairs = nil // it would spell out this machine's value of a variable
				}
				p.reportIneffective(r, why, repairs, written)
			}
		}
		listed := map[string]bool{}
		for _, v := range e.Tools {
			listed[v.Str] = true
		}
		for _, v := range e.Tools {
			if tool := scopedTool(v); tool != "" && !listed[tool] {
				p.report(v, message.New("finding.agent-tool-scope", message.Code("entry", v.Str), message.Text("tool", tool))).alike().costs(latent)
			}
		}
		for _, v := range e.DisallowedTools {
			if tool := scopedTool(v); tool != "" {
				p.report(v, message.New("finding.agent-denial-scope", message.Code("entry", v.Str), message.Text("tool", tool))).alike()
			}
		}
	}
}

// scopedTool gives the tool of an entry that seems to name a part of it. Agent(name) does just that.
func scopedTool(entry config.Value) string {
	tool, scope, scoped := strings.Cut(entry.Str, "(")
	if !scoped || scope == "*)" || rule.CurrentName(tool) == "Agent" || rule.ToolSpelled(tool) != tool {
		return ""
	}
	return tool
}

// A ruleInFile tells rules apart by file too, since teammates do not share each other's.
type ruleInFile struct {
	file *config.File
	text string
}

func textsOf(rules []*config.Rule) map[ruleInFile]bool {
	texts := make(map[ruleInFile]bool, len(rules))
	for _, r := range rules {
		texts[ruleInFile{r.Source.File, r.Text}] = true
	}
	return texts
}

func (p *pass) reportIneffective(r *config.Rule, why message.Message, repairs []string, written map[ruleInFile]bool) {
	f := p.report(r.Source, misses(r, why)).causedBy(why.ID)
	if r.Effect == rule.Allow {
		f.costs(convenience)
	}
	switch {
	case len(repairs) > 0 && !slices.ContainsFunc(repairs, func(text string) bool { return !written[ruleInFile{r.Source.File, text}] }):
		f.Message = message.Join(f.Message, message.New("finding.already-does", message.Code("rule", repairs[0])))
		f.Cause += "+already"
		f.as(Info).offer(removal(r.Source).safeIf(r.Kind == rule.Dead))
	case len(repairs) > 0:
		f.offer(ruleRepairs(r, repairs, r.Problem != rule.UnknownTool && onlyTighten(r.Effect, repairs))...)
	case r.Problem == rule.UnknownTool && r.Content == "" && isIdentifier(r.Tool):
		f.as(Info) // it may be newer than this release
	default:
		f.offer(removal(r.Source))
	}
}

func misses(r *config.Rule, why message.Message) message.Message {
	switch r.Effect {
	case rule.Allow:
		return message.New("finding.allow-misses", message.Code("rule", r.Text), message.Part("why", why))
	case rule.Ask:
		return message.New("finding.ask-misses", message.Code("rule", r.Text), message.Part("why", why))
	}
	return message.New("finding.deny-misses", message.Code("rule", r.Text), message.Part("why", why))
}

// rewrite puts one or more strings in the place of a list's item.
func rewrite(v config.Value, texts []string) Fix {
	return editing(v.File, Fix{ID: "replace", Title: message.New("findingfix.replace", message.ShortList("values", plain(texts))), Change: func(d *config.Draft) {
		d.Replace(v, texts[0])
		for _, text := range texts[1:] {
			d.In(v.File).Append(v.Path(), text)
		}
	}})
}

// ruleRepairs puts the rules that were meant in the place of one that was not. If that one restricts
// something which they do not, only adding them beside it is safe.
func ruleRepairs(r *config.Rule, meant []string, tightens bool) []Fix {
	isKept := func(command string) bool {
		return slices.ContainsFunc(meant, func(text string) bool { return rule.Parse(text, r.Effect).Command.Match(command) })
	}
	isLost := func(command string) bool { return !isKept(command) }
	losesNothing := r.Kind == rule.Dead || r.Kind == rule.WholeTool || r.Kind == rule.OnCommand && !slices.ContainsFunc(example.Probe.Commands(r.Command), isLost)
	if losesNothing || !tightens {
		return []Fix{rewrite(r.Source, meant).safeIf(tightens)}
	}
	return []Fix{rewrite(r.Source, meant), addBeside(r.Source, meant).safeIf(true)}
}

// addBeside adds strings to the list that an item stands in.
func addBeside(v config.Value, texts []string) Fix {
	title := message.New("findingfix.add-beside", message.ShortList("values", plain(texts)))
	if !v.File.IsJSON() {
		return Fix{} // the editor of YAML cannot add to a list
	}
	return editing(v.File, Fix{ID: "add-beside", Title: title, Change: func(d *config.Draft) {
		for _, text := range texts {
			d.In(v.File).Append(v.Path(), text)
		}
	}})
}

// isListed reports whether the list that an item stands in holds each of some strings.
func (p *pass) isListed(v config.Value, texts ...string) bool {
	if p.lists[v.Parent] == nil {
		p.lists[v.Parent] = map[string]bool{}
		for _, item := range v.Parent.Items() {
			p.lists[v.Parent][item.Text()] = true
		}
	}
	return !slices.ContainsFunc(texts, func(text string) bool { return !p.lists[v.Parent][text] })
}

// onlyTighten reports whether rules can be added without loosening anything. An exact ask rule can: it beats a wildcard deny.
func onlyTighten(effect rule.Effect, texts []string) bool {
	for _, text := range texts {
		r := rule.Parse(text, effect)
		isExactAsk := effect == rule.Ask && r.Kind == rule.OnCommand && r.Command.Form == rule.Exact
		if effect == rule.Allow || r.Path.Negated || isExactAsk {
			return false
		}
	}
	return true
}
