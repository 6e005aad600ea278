package decide

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
)

// ruleIndex holds the rules of one list so that a call is tried against few of them.
type ruleIndex struct {
	tools map[string]*config.Rule
	// toolPatterns holds the globs and MCP rules, by the text before the first star.
	toolPatterns commandIndex[*config.Rule]
	parameters   map[string][]*config.Rule
	// commands holds the command and name rules by tool.
	commands map[string]*commandIndex[*config.Rule]
	// domains holds the WebFetch rules by the labels they end in.
	domains      map[string][]*config.Rule
	reads, edits func() *pathIndex
	namesRead    bool
}

func (e *Engine) indexRules(effect rule.Effect) ruleIndex {
	rules := e.settings.Rules(effect)
	if session := e.settings.Session(); session != e.settings {
		// A skill's rules follow the session's, whose index serves every skill.
		return e.extend(For(session).rules[effect], effect, rules[len(session.Rules(effect)):])
	}
	return e.extend(ruleIndex{}, effect, rules)
}

// extend adds rules to a copy of an index. What they do not touch stays shared.
func (e *Engine) extend(base ruleIndex, effect rule.Effect, rules []*config.Rule) ruleIndex {
	index := base
	index.toolPatterns = commandIndex[*config.Rule]{base: &base.toolPatterns}
	index.tools, index.parameters, index.commands = copied(base.tools), copied(base.parameters), copied(base.commands)
	if slices.ContainsFunc(rules, func(r *config.Rule) bool { return r.Kind == rule.OnDomain }) {
		index.domains = copied(base.domains)
	}
	for _, r := range rules {
		index.namesRead = index.namesRead || r.Tool == "Read"
		if r.Parameter.Name != "" {
			index.parameters[r.Tool] = append(slices.Clip(index.parameters[r.Tool]), r)
		}
		switch r.Kind {
		case rule.WholeTool:
			index.addWholeTool(r)
		case rule.OnCommand, rule.OnName:
			if index.commands[r.Tool] == base.commands[r.Tool] {
				index.commands[r.Tool] = &commandIndex[*config.Rule]{base: base.commands[r.Tool]}
				if r.Tool == "Bash" {
					index.commands[r.Tool].expected = len(rules)
				}
			}
			index.commands[r.Tool].add(r.Command.Lead(), r)
		case rule.OnDomain:
			index.domains[r.Domain.Tail()] = append(slices.Clip(index.domains[r.Domain.Tail()]), r)
		}
	}
	paths := func(shared func() *pathIndex, tool string) func() *pathIndex {
		if shared != nil && !slices.ContainsFunc(rules, func(r *config.Rule) bool { return r.Kind == rule.OnPath && r.Tool == tool }) {
			return shared
		}
		return sync.OnceValue(func() *pathIndex { return e.indexPaths(effect, tool) })
	}
	index.reads, index.edits = paths(base.reads, "Read"), paths(base.edits, "Edit")
	return index
}

func copied[V any](m map[string]V) map[string]V {
	clone := make(map[string]V, len(m))
	maps.Copy(clone, m)
	return clone
}

func (x *ruleIndex) addWholeTool(r *config.Rule) {
	if lead, _, glob := strings.Cut(r.Tool, "*"); glob || rule.IsMCP(r.Tool) {
		x.toolPatterns.add(lead, r)
	} else if other := x.tools[r.Tool]; other == nil || other.Content != "" && r.Content == "" {
		x.tools[r.Tool] = r
	}
}

func (x *ruleIndex) wholeTool(tool string) *config.Rule {
	if r := x.tools[tool]; r != nil {
		return r
	}
	for r := range x.toolPatterns.candidates(tool) {
		if r.MatchesTool(tool) {
			return r
		}
	}
	return nil
}

// matching yields the tool's command or name rules that match the text, most specific first.
func (x *ruleIndex) matching(tool, text string) iter.Seq[*config.Rule] {
	return func(yield func(*config.Rule) bool) {
		for r := range x.commands[tool].candidates(text) {
			if r.Command.Match(text) && !yield(r) {
				return
			}
		}
	}
}

// find gives the first rule that matches one of the texts and passes the filter.
func (x *ruleIndex) find(tool string, texts []string, filter func(*config.Rule) bool) *config.Rule {
	for _, text := range texts {
		for r := range x.matching(tool, text) {
			if filter(r) {
				return r
			}
		}
	}
	return nil
}

func anyRule(*config.Rule) bool { return true }

func (x *ruleIndex) domain(host string) *config.Rule {
	for tail := host; ; _, tail, _ = strings.Cut(tail, ".") {
		for _, r := range x.domains[tail] {
			if r.Domain.Match(host) {
				return r
			}
		}
		if tail == "" {
			return nil
		}
	}
}

// CommandRules lists the Bash rules of a list whose pattern matches the text as it stands.
func (e *Engine) CommandRules(effect rule.Effect, text string) []*config.Rule {
	return slices.Collect(e.rules[effect].matching("Bash", text))
}

// FindCommandRule gives the first of CommandRules that passes the filter, or nil.
func (e *Engine) FindCommandRule(effect rule.Effect, text string, filter func(*config.Rule) bool) *config.Rule {
	return e.rules[effect].find("Bash", []string{text}, filter)
}

// Restricts reports whether a deny or ask rule for Bash matches the text as it stands.
func (e *Engine) Restricts(text string) bool {
	return e.FindCommandRule(rule.Deny, text, anyRule) != nil || e.FindCommandRule(rule.Ask, text, anyRule) != nil
}

// commandIndex files values under the literal text that their patterns start with.
type commandIndex[T any] struct {
	byLead map[string][]T
	// lengths holds each length that a lead has here or in base, sorted. It is nil while this is empty.
	lengths []int
	// base, if set, holds the values that come before these.
	base *commandIndex[T]
	// expected is about how many values will come, if that is known.
	expected int
}

func (x *commandIndex[T]) add(lead string, value T) {
	if x.byLead == nil {
		x.byLead, x.lengths = make(map[string][]T, x.expected), slices.Clone(x.base.allLengths())
	}
	x.byLead[lead] = append(x.byLead[lead], value)
	if i, found := slices.BinarySearch(x.lengths, len(lead)); !found {
		x.lengths = slices.Insert(x.lengths, i, len(lead))
	}
}

// candidates yields the values whose lead starts the text, longest lead first.
func (x *commandIndex[T]) candidates(text string) iter.Seq[T] {
	return func(yield func(T) bool) {
		lengths := x.allLengths()
		if len(lengths) == 0 {
			return
		}
		text := rule.Squeeze(text)
		for _, length := range slices.Backward(lengths) {
			if length <= len(text) && !x.each(text[:length], yield) {
				return
			}
		}
	}
}

func (x *commandIndex[T]) allLengths() []int {
	switch {
	case x == nil:
		return nil
	case x.lengths == nil:
		return x.base.allLengths()
	}
	return x.lengths
}

func (x *commandIndex[T]) each(lead string, yield func(T) bool) (more bool) {
	if x.base != nil && !x.base.each(lead, yield) {
		return false
	}
	for _, value := range x.byLead[lead] {
		if !yield(value) {
			return false
		}
	}
	return true
}
