package config

import (
	"regexp"
	"strings"

	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/schema"
)

// A Hook is one handler of an event. Hooks that are turned off or locked out are never listed.
type Hook struct {
	Origin
	Event string
	// Type is "command", "http", "mcp_tool", "prompt" or "agent".
	Type string
	// Value is the handler's object. Matcher is its group's, and If its own; either may be unset.
	Value, Matcher, If Value
}

// Hooks lists those of every source, also those that wait for a skill or subagent to be used.
func (s *Settings) Hooks() []*Hook {
	return Derive(s.Session(), func(s *Settings) []*Hook { return gather(s, func(f *finder) []*Hook { return f.hooks }) })
}

// AsksModel reports whether the hook only puts a question to a model, and so runs nothing.
func (h *Hook) AsksModel() bool { return h.Type == "prompt" || h.Type == "agent" }

// Matches reports whether the matcher lets the hook fire for a tool. It does not consider If.
func (h *Hook) Matches(tool string) bool { return MatcherCovers(h.Matcher.Text(), tool) }

// MatcherNames gives the names of a matcher that is a plain list, or nil for a regular expression.
func MatcherNames(matcher string) []string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-|, "
	if matcher == "" || strings.Trim(matcher, plain) != "" {
		return nil
	}
	names := strings.Split(strings.ReplaceAll(matcher, ",", "|"), "|")
	for i, name := range names {
		names[i] = strings.TrimSpace(name)
	}
	return names
}

// MatcherCovers reports whether a matcher takes in a tool. One that uses what only JavaScript's
// regular expressions have, such as a lookahead, is taken to cover every tool.
func MatcherCovers(matcher, tool string) bool {
	if matcher == "" || matcher == "*" {
		return true
	}
	if names := MatcherNames(matcher); names != nil {
		for _, name := range names {
			if rule.CurrentName(name) == rule.CurrentName(tool) {
				return true
			}
		}
		return false
	}
	pattern, err := regexp.Compile(matcher)
	if err != nil {
		return strings.Contains(matcher, "(?") || strings.Contains(matcher, `\`)
	}
	return pattern.MatchString(tool)
}

// hooksOff reports whether hooks and status lines from a scope are turned off. Only managed
// settings can turn off their own.
func (s *Settings) hooksOff(scope Scope) bool {
	off := s.Effective().DisableAllHooks
	if scope == Managed {
		return off.On && off.By.File.Scope == Managed
	}
	return off.On || s.whenOn("allowManagedHooksOnly").Set() || s.Flags.Bare.Set() || s.Flags.SafeMode.Set()
}

// addHooks adds the hooks of an object whose keys are events, and which is known to be well-formed.
func (f *finder) addHooks(events Value, origin Origin, scope Scope) {
	if !events.Set() || f.hooksOff(scope) || origin.NeedsTrust && f.Untrusted {
		return
	}
	for _, event := range events.Members() {
		for _, group := range event.Items() {
			matcher := Value{events.File, group}.At("matcher")
			for _, handler := range group.Get("hooks").Items() {
				v := Value{events.File, handler}
				f.hooks = append(f.hooks, &Hook{origin, event.Name(), v.Get("type").Text(), v, matcher, v.At("if")})
			}
		}
	}
}

// wellFormedHooks leaves out the hooks that Claude Code cannot read, for a place outside settings.
func wellFormedHooks(events Value) Value {
	if !events.Set() {
		return Value{}
	}
	return Value{events.File, schema.Validate(jsontree.Wrap("hooks", events.Node), schema.User).Kept}.At("hooks")
}
